//! A run's progress: a bar on a terminal, and a line now and then anywhere else.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mishear::Progress;

use super::terminal::BARS;

const BETWEEN_LINES: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Display {
    /// The bar, and when the work began.
    started: Option<(ProgressBar, Instant)>,
    last_line: Option<Instant>,
}

impl Display {
    pub fn show(&mut self, progress: &Progress) {
        let (bar, start) = self.started.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_bar} {msg}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar =
                BARS.add(ProgressBar::new(progress.total).with_style(style).with_finish(ProgressFinish::AndClear));
            bar.enable_steady_tick(Duration::from_millis(200));
            (bar, Instant::now())
        });
        let line = describe(progress, start.elapsed());
        if !bar.is_hidden() {
            bar.set_length(progress.total);
            bar.set_position(progress.done);
            bar.set_message(line);
        } else if progress.done == progress.total
            || progress.done > 0 && self.last_line.is_none_or(|last| last.elapsed() >= BETWEEN_LINES)
        {
            self.last_line = Some(Instant::now());
            tracing::info!("{line}");
        }
    }
}

fn describe(progress: &Progress, elapsed: Duration) -> String {
    let Progress { total, done, failed, score, unit, .. } = *progress;
    let mut parts = vec![format!("{done}/{total}")];
    if done > 0 {
        let each = elapsed.as_secs_f64() / done as f64;
        parts.push(if each >= 1.0 { format!("{each:.1} s/take") } else { format!("{:.1} takes/s", 1.0 / each) });
        parts.push(format!("{} left", duration(Duration::from_secs_f64(each * (total - done) as f64))));
    }
    parts.extend(score.cer().map(|cer| format!("{} {cer:.3}", unit.rate())));
    parts.extend((failed > 0).then(|| format!("{failed} failed")));
    parts.join("  ")
}

pub fn duration(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", (seconds + 30) / 60),
        seconds => format!("{:.1} h", seconds as f64 / 3600.0),
    }
}
