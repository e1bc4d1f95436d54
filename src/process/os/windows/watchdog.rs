//! Windows needs no watchdog. When hookrun is killed, its job objects close, and that ends the hooks.

#[derive(Default)]
pub struct Watchdog {}

impl Watchdog {
    pub fn cover(&mut self, _process_ids: Vec<u32>) {}

    pub fn serve() {}
}
