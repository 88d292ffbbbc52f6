-- A product's first row describes it. Further rows add a variant or, if they have no price, only a picture.
select variant._line, handle, product.title, plain_text(product.body_html) as description, product.vendor,
       coalesce(to_jsonb(product) ->> 'type', to_jsonb(product) ->> 'custom_product_type') as type,
       coalesce(regexp_split_to_array(product.tags, '\s*,\s*'), '{}') as tags, product.published,
       concat_ws(' / ', coalesce(variant.option1_value, 'Default Title'), optional ->> 'option2_value',
                 optional ->> 'option3_value') as variant,
       variant.variant_price as price, optional ->> 'variant_inventory_qty' as quantity,
       coalesce(optional ->> 'variant_image', to_jsonb(product) ->> 'image_src') as image_url
from input variant
left join (select distinct on (handle) * from input where title is not null order by handle, _line) product
  using (handle)
cross join to_jsonb(variant) optional  -- not every export has these columns
where variant.variant_price is not null or variant.option1_value is not null or variant.title is not null
