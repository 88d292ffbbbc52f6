//! The twin of `freshet-bench top10` on tantivy: TITLES QUERIES SECONDS. It prints the same JSON.

use std::hint::black_box;
use std::time::Instant;
use std::{env, error::Error, fs};

use tantivy::collector::{Count, TopDocs};
use tantivy::query::{BooleanQuery, Query, TermQuery};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::TextAnalyzer;
use tantivy::{doc, Index, IndexWriter, Term};

/// In memory and in one segment, with positions and English stems.
fn index_titles(titles: &str) -> tantivy::Result<(Index, Field)> {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("en_stem")
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    let field = schema.add_text_field(
        "title",
        TextOptions::default().set_indexing_options(indexing),
    );
    let index = Index::create_in_ram(schema.build());
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 3_000_000_000)?;
    for title in titles.lines() {
        writer.add_document(doc!(field => title))?;
    }
    writer.commit()?;
    writer.merge(&index.searchable_segment_ids()?).wait()?;
    writer.wait_merging_threads()?;
    Ok((index, field))
}

/// A lone term goes by itself, for which tantivy skips blocks by their bounds.
fn all_words(analyzer: &mut TextAnalyzer, field: Field, text: &str) -> Box<dyn Query> {
    let mut terms: Vec<Box<dyn Query>> = Vec::new();
    analyzer.token_stream(text).process(&mut |token| {
        let term = Term::from_field_text(field, &token.text);
        terms.push(Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs)));
    });
    match terms.len() {
        1 => terms.remove(0),
        _ => Box::new(BooleanQuery::intersection(terms)),
    }
}

/// Makes whole passes over the queries, and gives the microseconds and the mean result of each.
fn time_each(queries: &[&str], seconds: f64, mut search: impl FnMut(&str) -> usize) -> (f64, f64) {
    let mut pass = || queries.iter().map(|text| search(text)).sum::<usize>();
    let sum = pass();
    let start = Instant::now();
    let mut asked = 0;
    while asked == 0 || start.elapsed().as_secs_f64() < seconds {
        black_box(pass());
        asked += queries.len();
    }
    let micros = 1e6 * start.elapsed().as_secs_f64() / asked as f64;
    (micros, sum as f64 / queries.len() as f64)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, titles, queries, seconds] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("give a file of titles, a file of queries, and seconds".into());
    };
    let (index, field) = index_titles(&fs::read_to_string(titles)?)?;
    let searcher = index.reader()?.searcher();
    let mut analyzer = index.tokenizer_for_field(field)?;
    let queries = fs::read_to_string(queries)?;
    let queries: Vec<&str> = queries.lines().collect();

    let (top_us, hits) = time_each(&queries, seconds.parse()?, |text| {
        let query = all_words(&mut analyzer, field, text);
        let found = searcher.search(&*query, &TopDocs::with_limit(10).order_by_score());
        found.expect("a search in memory").len()
    });
    let (count_us, matches) = time_each(&queries, seconds.parse()?, |text| {
        let query = all_words(&mut analyzer, field, text);
        let found = searcher.search(&*query, &(TopDocs::with_limit(10).order_by_score(), Count));
        found.expect("a search in memory").1
    });
    println!(
        r#"{{"top_us": {top_us}, "hits": {hits}, "count_us": {count_us}, "matches": {matches}}}"#
    );
    Ok(())
}
