//! A run across machines, through pgmq's queues on PostgreSQL.
//!
//! ```text
//!              ┌─▶ manifest ┐
//! coordinator ─┼─▶ tasks ───┼─▶ workers
//!   │    ▲     └── replies ◀┘
//!   ▼    │
//!   SQLite
//! ```
//! SQLite alone says what is done. A message may come twice or be lost, and costs only time: the
//! coordinator saves the takes that it lacks, and sends again whatever is still lacking at the end.

mod batch;
mod coordinator;
mod doubts;
mod engines;
mod health;
mod leases;
mod messages;
mod refusal;
mod replies;
mod roster;
mod run_queues;
mod server;
mod session;
mod url;
mod worker;
mod worker_loop;

pub use coordinator::Coordinator;
pub use server::Server;
pub use worker::Worker;
