//! The history's folder: `current.jsonl`, which callers append to, and the full files before it, by number.
//!
//! No file is ever rewritten. A full one is renamed and the oldest is deleted, so a kill at any moment loses no
//! earlier line, and a caller that opened the file just before the rename still writes into the history.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Lines;
use crate::base::files::{append_line, create_private_folder, open_for_append, open_regular, unless_absent};
use crate::base::model::Environment;

const CURRENT: &str = "current.jsonl";

#[derive(Clone)]
pub struct History {
    pub folder: PathBuf,
    /// The size at which the current file is full.
    file_limit: u64,
    /// The size of all files together.
    total_limit: u64,
}

impl History {
    /// `None` when there is no home folder to keep it in.
    pub fn of(environment: &Environment) -> Option<Self> {
        let folder = environment.state_folder()?.join("history");
        Some(Self { folder, file_limit: 2 << 20, total_limit: 64 << 20 })
    }

    /// An ordinary call touches only the current file.
    pub(super) fn append(&self, line: &str) -> io::Result<()> {
        let current = self.folder.join(CURRENT);
        let length = match append_line(&current, line.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                create_private_folder(&self.folder)?;
                append_line(&current, line.as_bytes())?
            }
            appended => appended?,
        };
        if length >= self.file_limit { self.start_new_file(&current) } else { Ok(()) }
    }

    fn start_new_file(&self, current: &Path) -> io::Result<()> {
        let lock = open_for_append(&self.folder.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => {}
            // Another caller is at it. If that one dies, the next caller finds the file still full.
            Err(fs::TryLockError::WouldBlock) => return Ok(()),
            Err(fs::TryLockError::Error(error)) => return Err(error),
        }
        let is_still_full = fs::metadata(current).is_ok_and(|metadata| metadata.len() >= self.file_limit);
        if !is_still_full {
            return Ok(());
        }
        let newest = self.full_files()?.into_keys().next_back().unwrap_or(0);
        fs::rename(current, self.folder.join(format!("{:08}.jsonl", newest.saturating_add(1))))?;
        self.delete_oldest()
    }

    /// Leaves room for the next current file, and always keeps the newest full one.
    fn delete_oldest(&self) -> io::Result<()> {
        let mut total = self.file_limit;
        for (age, path) in self.full_files()?.values().rev().enumerate() {
            total += fs::metadata(path)?.len();
            if total > self.total_limit && age > 0 {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// The files that are no longer appended to, by their number.
    fn full_files(&self) -> io::Result<BTreeMap<u64, PathBuf>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            let digits = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".jsonl"));
            if let Some(number) = digits.and_then(|digits| digits.parse().ok()) {
                files.insert(number, path);
            }
        }
        Ok(files)
    }

    /// Every file, oldest first. All are opened at once, so that callers may go on recording meanwhile.
    pub fn open(&self) -> io::Result<Vec<Lines>> {
        if !self.folder.try_exists()? {
            return Ok(Vec::new());
        }
        loop {
            let full_files = self.full_files()?;
            let mut files = Vec::new();
            let current = self.folder.join(CURRENT);
            for path in full_files.values().chain([&current]) {
                if let Some((file, _)) = unless_absent(open_regular(path))? {
                    files.push(Lines::of_file(path, file)?);
                }
            }
            // A file that was renamed since the listing is not among those opened.
            if self.full_files()?.last_key_value() == full_files.last_key_value() {
                return Ok(files);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_history(folder: &Path, total_limit: u64) -> History {
        History { folder: folder.join("history"), file_limit: 1000, total_limit }
    }

    fn numbers_in(history: &History) -> Vec<usize> {
        let mut numbers = Vec::new();
        for mut lines in history.open().unwrap() {
            while let Some(line) = lines.next_line().unwrap() {
                numbers.push(line.parse().unwrap());
            }
        }
        numbers
    }

    fn line(number: usize) -> String {
        format!("{number:099}\n")
    }

    #[test]
    fn only_the_oldest_lines_go_and_the_total_stays_under_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        let history = small_history(folder.path(), 5000);
        for number in 0..200 {
            history.append(&line(number)).unwrap();
            let kept = numbers_in(&history);
            assert_eq!(kept, (kept[0]..=number).collect::<Vec<_>>());
            assert!((number.min(40)..=50).contains(&kept.len()), "{} lines are kept", kept.len());
        }
    }

    #[test]
    fn a_line_larger_than_the_whole_history_is_kept_until_the_next_file_is_full() {
        let folder = tempfile::tempdir().unwrap();
        let history = small_history(folder.path(), 2000);
        history.append(&format!("{:05000}\n", 7)).unwrap();
        assert_eq!(numbers_in(&history), [7]);
    }

    #[test]
    fn writers_lose_no_line_across_many_renames() {
        let folder = tempfile::tempdir().unwrap();
        let history = small_history(folder.path(), u64::MAX);
        std::thread::scope(|scope| {
            for writer in 0..50 {
                let history = &history;
                scope.spawn(move || {
                    for number in writer * 20..(writer + 1) * 20 {
                        history.append(&line(number)).unwrap();
                    }
                });
            }
        });
        let mut kept = numbers_in(&history);
        kept.sort_unstable();
        assert_eq!(kept, (0..1000).collect::<Vec<_>>());
    }
}
