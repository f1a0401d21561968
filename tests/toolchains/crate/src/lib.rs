pub fn count(text: &str) -> usize {
    text.split_whitespace().count()
}

#[test]
fn counts_words() {
    assert_eq!(count("one  two\nthree"), 3);
}

#[test]
fn has_a_clock() {
    assert!(std::time::UNIX_EPOCH.elapsed().is_ok());
}
