//! For the tests that make tables of the manual from values in the code.

use std::path::Path;
use std::sync::Mutex;

use snapbox::data::DataFormat;
use snapbox::{Assert, Data};

/// Each table belongs below `<!-- generated: NAME -->`. Under `make generate`, a stale page is rewritten.
pub fn assert_tables_are_current(page: &str, tables: &[(&str, String)]) {
    // Several tests write to one page.
    static WRITING: Mutex<()> = Mutex::new(());
    let _turn = WRITING.lock();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let mut text = std::fs::read_to_string(&path).unwrap();
    for (name, table) in tables {
        let marker = format!("<!-- generated: {name} -->\n");
        let (before, from_table) = text.split_once(&marker).unwrap();
        let after: String = from_table.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
        text = format!("{before}{marker}{table}{after}");
    }
    let committed = Data::read_from(&path, Some(DataFormat::Text)).raw();
    if let Err(error) = Assert::new().action_env("SNAPSHOTS").try_eq(None, Data::text(text).raw(), committed) {
        panic!("{error}\n{page} is stale; run `make generate`");
    }
}
