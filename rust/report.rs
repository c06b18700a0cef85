//! The six lines of the report. The words themselves come from Python.

/// Appends `sentence`, with `count` in place of its `%d` if it has one.
pub fn push_sentence(report: &mut String, sentence: &str, count: u32) {
    match sentence.split_once('%') {
        Some((before, after)) => {
            report.push_str(before);
            report.push_str(itoa::Buffer::new().format(count));
            report.push_str(after.strip_prefix('d').unwrap_or(after));
        }
        None => report.push_str(sentence),
    }
}
