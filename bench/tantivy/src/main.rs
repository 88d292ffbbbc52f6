//! The twin of `freshet-bench top10` on tantivy: TITLES QUERIES. It reads and prints the same lines.

use std::time::Instant;
use std::{env, error::Error, fs, io};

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

fn main() -> Result<(), Box<dyn Error>> {
    let [_, titles, queries] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("give a file of titles and a file of queries".into());
    };
    let (index, field) = index_titles(&fs::read_to_string(titles)?)?;
    let searcher = index.reader()?.searcher();
    let mut analyzer = index.tokenizer_for_field(field)?;
    let queries = fs::read_to_string(queries)?;
    let queries: Vec<&str> = queries.lines().collect();

    for line in io::stdin().lines() {
        let line = line?;
        let [task, _plan, from, to] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err("a line has a task, a plan and a range".into());
        };
        let count = task == "count";
        let mut sum = 0;
        let start = Instant::now();
        for text in &queries[from.parse()?..to.parse()?] {
            let query = all_words(&mut analyzer, field, text);
            let top = TopDocs::with_limit(10).order_by_score();
            sum += if count {
                searcher.search(&*query, &(top, Count))?.1
            } else {
                searcher.search(&*query, &top)?.len()
            };
        }
        println!("{} {sum}", start.elapsed().as_micros());
    }
    Ok(())
}
