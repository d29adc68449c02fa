//! A PostgreSQL that is up, but that no wait would make usable.

use sqlx::{Connection, PgConnection};

use crate::harness::{Folder, block_on};
use crate::postgres::Postgres;
use crate::stand_ins::Services;

fn execute(server: &Postgres, sql: &'static str) {
    block_on(async { sqlx::raw_sql(sql).execute(&mut PgConnection::connect(&server.url).await?).await }).unwrap();
}

/// A server that has pgmq, altered by `sql`, and the commands of a run and a worker on it.
fn altered(sql: &'static str) -> (Folder, Postgres, [String; 2]) {
    let (folder, server) = (Folder::new(), Postgres::start());
    let options = format!("{} --queue {}", Services::start(&folder, || {}).options, server.url);
    folder.write("a.txt", "書店\n").ok(&format!("worker {options} --idle-exit 0"));
    execute(&server, sql);
    (folder, server, [format!("run a.txt {options}"), format!("worker {options}")])
}

#[test]
fn an_old_pgmq_or_a_replica_is_refused_at_the_start() {
    let cases = [
        ("ALTER TYPE pgmq.metrics_result DROP ATTRIBUTE default_partition_length", "needs pgmq 1.13 or later"),
        ("ALTER DATABASE postgres SET default_transaction_read_only = on", "name the primary server"),
    ];
    for (sql, remedy) in cases {
        let (folder, _server, commands) = altered(sql);
        for command in commands {
            folder.start(&command).after("cannot use the queue").end().exits(2).says(remedy);
        }
        assert!(folder.sql("SELECT name FROM runs").is_empty());
    }
}

#[test]
fn a_call_that_is_always_refused_stops_both_sides_and_is_no_outage() {
    let (folder, server, [run, worker]) = altered("DROP FUNCTION pgmq.read");
    let stops = |command: &str| {
        let running = folder.start(command).after("cannot use the queue");
        assert!(!running.stderr().contains("trying again"), "{}", running.stderr());
        running.end().exits(3).says("pgmq.read").says("needs pgmq 1.13 or later");
    };
    stops(&run);
    // A worker reads only where a task waits.
    execute(&server, "SELECT pgmq.send(queue_name, '{}') FROM pgmq.list_queues() WHERE queue_name LIKE '%tasks'");
    stops(&worker);
}
