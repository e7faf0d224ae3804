//! The system's secure randomness, fetched in bulk so that an ID doesn't cost a system call.

use std::cell::RefCell;

use pipesmith_core::{Result, error};

const POOL_BYTES: usize = 1024;

thread_local! {
    static POOL: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub fn bytes<const N: usize>() -> Result<[u8; N]> {
    POOL.with_borrow_mut(|pool| {
        if pool.len() < N {
            let mut fresh = vec![0; POOL_BYTES];
            getrandom::fill(&mut fresh).map_err(|cause| error!("the system gave no randomness: {cause}"))?;
            *pool = fresh;
        }
        let (mut taken, left) = ([0; N], pool.len() - N);
        taken.copy_from_slice(&pool[left..]);
        pool.truncate(left);
        Ok(taken)
    })
}
