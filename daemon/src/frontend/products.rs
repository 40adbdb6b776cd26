//! What front ends make. Sources that come to the same product share one, and one run.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::{cache::Cache, digest::Digest, shared::Shared};

/// IR or SPIR-V, with what its maker printed.
#[derive(Serialize, Deserialize)]
pub struct Product {
    /// Its name in the cache.
    pub key: Digest,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// Of `bytes`.
    pub digest: Digest,
    pub log: String,
}

impl Product {
    pub fn new(key: Digest, bytes: Vec<u8>, log: String) -> Self {
        Self { key, digest: Digest::of(&bytes), bytes, log }
    }
}

#[derive(Default)]
pub struct Products {
    held: Shared<Product>,
    being_made: Mutex<FxHashSet<Digest>>,
    made: Condvar,
}

/// The right to make a product. Others who need it wait until this is dropped.
pub struct Claim<'a> {
    products: &'a Products,
    key: Digest,
}

impl Products {
    pub fn find(&self, key: Digest, cache: Option<&Cache>) -> Option<Arc<Product>> {
        self.held.get(key).or_else(|| Some(self.held.insert(key, Arc::new(cache?.get(key)?))))
    }

    pub fn keep(&self, product: Product, cache: Option<&Cache>) -> Arc<Product> {
        if let Some(cache) = cache {
            cache.put(product.key, &product);
        }
        self.held.insert(product.key, Arc::new(product))
    }

    /// `None` if someone else has the claim, and `may_wait` is false.
    pub fn claim(&self, key: Digest, may_wait: bool) -> Option<Claim<'_>> {
        let mut being_made = self.being_made.lock();
        self.made.wait_while(&mut being_made, |being_made| may_wait && being_made.contains(&key));
        being_made.insert(key).then(|| Claim { products: self, key })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.products.being_made.lock().remove(&self.key);
        self.products.made.notify_all();
    }
}
