#[inline(never)]
fn inner(p: *const u32) -> u32 {
    unsafe { p.read_volatile() }
}

#[inline(never)]
fn middle(p: *const u32) -> u32 {
    inner(p) + 1
}

fn main() {
    let value = middle((std::env::args().count() << 30) as *const u32);
    std::process::exit(value as i32);
}
