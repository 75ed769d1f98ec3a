//! C++'s `operator new` and `operator delete`, which meshopt calls. A browser has no C++ library to give them.

#![allow(unsafe_code)]

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};

/// The bytes before each block, which hold its size. It is also the alignment that C++ expects.
const HEADER: usize = 16;

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes.saturating_add(HEADER), HEADER).expect("a block fits the address space")
}

// SAFETY: nothing else on this target defines the name.
#[unsafe(export_name = "_Znwm")]
extern "C" fn new(bytes: usize) -> *mut u8 {
    // SAFETY: the layout is never empty, and has aligned room for the size before the block.
    unsafe {
        let header = alloc(layout(bytes));
        if header.is_null() {
            handle_alloc_error(layout(bytes));
        }
        header.cast::<usize>().write(bytes);
        header.add(HEADER)
    }
}

// SAFETY: as above.
#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn delete(block: *mut u8) {
    if !block.is_null() {
        // SAFETY: C++ gives back only what `new` returned, so the header is before it.
        unsafe {
            let header = block.sub(HEADER);
            dealloc(header, layout(header.cast::<usize>().read()));
        }
    }
}
