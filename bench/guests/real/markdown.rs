//! pulldown-cmark, the parser behind rustdoc and mdBook, turns a generated book into HTML.
//!
//! This is a library that is linked with driver.c and corpus.c.

use pulldown_cmark::{Options, Parser, html};
use std::alloc::{GlobalAlloc, Layout};
use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::OnceLock;

const SECTIONS: usize = 300;
const RENDERINGS: usize = 4;

unsafe extern "C" {
    fn corpus_word(seed: &mut u64) -> *const c_char;
    fn corpus_digest(digest: u64, bytes: *const u8, size: usize) -> u64;
    fn malloc(size: usize) -> *mut u8;
    fn realloc(block: *mut u8, size: usize) -> *mut u8;
    fn free(block: *mut u8);
}

/// Rust's library for WASI allocates with C's `malloc`, as its native one does. The library used
/// here is the one for WebAssembly with no system, which has to be told.
struct Malloc;

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.align() > 16 {
            return ptr::null_mut();
        }
        unsafe { malloc(layout.size()) }
    }

    unsafe fn realloc(&self, block: *mut u8, _: Layout, size: usize) -> *mut u8 {
        unsafe { realloc(block, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { free(block) }
    }
}

/// A section of the book. Each `%` becomes a word, and each `$` a run of them.
const SECTION: &str = "\
## % % %

$ *% %* $ `%::%()` $, and **% _%_ %** [% %](/%/%.html \"%\") $ & $.
$ \"% %\" -- $ [%][%] $ ~~%~~ <kbd>%</kbd> $[^%].

- $
- [x] $ `%` $
  1. $ **%**
  2. $

> $ *%*
> $.

```rust
fn %(%: &str) -> Option<%> {
    %.%(|%| % < %)
}
```

| % | % | % |
|---|--:|:-:|
| `%` | % % | *%* |
| $ | % | % |

[%]: /%/%

";

fn write_book() -> String {
    let mut seed = 1;
    let mut word = || unsafe { CStr::from_ptr(corpus_word(&mut seed)) }.to_str().unwrap();
    let mut book = String::new();
    for letter in SECTION.repeat(SECTIONS).chars() {
        match letter {
            '%' => book += word(),
            '$' => {
                let count = 3 + word().len();
                book += &(0..count).map(|_| word()).collect::<Vec<_>>().join(" ");
            }
            _ => book.push(letter),
        }
    }
    book
}

extern "C" fn iterate() -> u64 {
    static BOOK: OnceLock<String> = OnceLock::new();
    let book = BOOK.get_or_init(write_book);
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_SMART_PUNCTUATION;
    (0..RENDERINGS).fold(0, |digest, _| {
        let mut page = String::new();
        html::push_html(&mut page, Parser::new_ext(book, options));
        unsafe { corpus_digest(digest, page.as_ptr(), page.len()) }
    })
}

/// `BenchProgram` of driver.h.
#[repr(C)]
struct Program {
    name: Option<&'static u8>,
    prepare: Option<extern "C" fn()>,
    iterate: Option<extern "C" fn() -> u64>,
    check: Option<extern "C" fn() -> u64>,
}

const END: Program = Program { name: None, prepare: None, iterate: None, check: None };

#[unsafe(export_name = "bench_programs")]
static PROGRAMS: [Program; 2] =
    [Program { name: Some(&b"markdown\0"[0]), iterate: Some(iterate), ..END }, END];
