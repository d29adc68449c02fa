//! Speaks two sentences, and prints what Whisper heard.

use mishear::{Corpus, Database, Job, Status};

#[tokio::main]
async fn main() -> mishear::Result<()> {
    let corpus = Corpus::from_texts("quickstart", ["我現在在銀行", "前面是酒吧1"])?;
    let database = Database::open("mishear.db").await?;
    let outcome = Job::new(corpus).run(&database).await?;
    assert_eq!((outcome.status, outcome.failed), (Status::Finished, 0));

    for pair in database.pairs(&outcome.run).await? {
        println!("{} -> {} ({})", pair.text, pair.asr_text, pair.score.severity());
    }
    database.close().await;
    Ok(())
}
