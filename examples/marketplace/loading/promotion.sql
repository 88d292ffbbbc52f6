-- A promotion: whoever looks for a gift first sees three tin robots, whether or not they have that word.
insert into shop_rules (query, contains, pin, data)
values ('gift', true, array(select id from items where title like '%robot%' order by ends_at desc limit 3),
        '{"banner": "Gifts with a story"}');
