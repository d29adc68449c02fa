//! How often each method was right, by visibility and level.

use mishear_base::error::{Error, Result};
use mishear_report::{Report, Table, counted};
use mishear_text::score::stats::Statistic;
use serde_json::{Map, Value, json};

use super::clips::{Clip, Clips, level_of};
use super::direction::{Direction, Level, VISIBILITIES};
use super::outputs::{Fault, FaultKind, Outputs};
use super::values::{optional, required, text};
use crate::eval::paired::{Means, Paired, interval, points, put};

/// How often each of several methods was right, on the clips that all of them were given.
pub struct Results {
    methods: Vec<Method>,
    is_simulated: bool,
    errors: Vec<String>,
}

/// Each of its means has its own accuracy, and then the first method's.
struct Method {
    name: String,
    unanswered: usize,
    total: Means,
    by_visibility: Vec<(&'static str, Means)>,
    by_level: Vec<(&'static str, Means)>,
}

struct Truth {
    direction: Direction,
    level: Level,
    visibility: Option<&'static str>,
}

/// A clip that counts, with each method's answer if it gave one.
type Scored = (Truth, Vec<Option<Direction>>);

impl Results {
    /// Holds each method's beliefs against the clips' `truth`. `level` is for a clip with none of its own, and `seed`
    /// for the bootstrap.
    pub fn new(clips: &Clips, methods: &[Outputs], level: Level, seed: u64) -> Result<Self> {
        if methods.is_empty()
            || methods
                .iter()
                .any(|method| !method.rows.iter().map(|row| &row["id"]).eq(clips.0.iter().map(|clip| &clip.id)))
        {
            return Err(Error::Input("results need the beliefs of at least one method, about these very clips".into()));
        }
        let (mut scored, mut errors) = (Vec::<Scored>::new(), Vec::new());
        for (index, clip) in clips.0.iter().enumerate() {
            let truth = truth_of(clip, level).map_err(|cause| errors.push(clip.error(&cause)));
            let Ok(truth) = truth else { continue };
            let answer = |method: &Outputs| match Fault::of_row(&method.rows[index]) {
                Some(Fault(FaultKind::Input | FaultKind::Server, cause)) => Err(cause),
                _ => Ok(method.rows[index]["belief_direction"]
                    .as_str()
                    .and_then(|answer| truth.level.parse(answer).ok())),
            };
            match methods.iter().map(answer).collect() {
                Ok(answers) => scored.push((truth, answers)),
                Err(cause) => errors.push(clip.error(&cause)),
            }
        }
        let is_simulated = clips.0.iter().any(|clip| clip.row.as_ref().is_ok_and(|row| row["simulated"] == true));
        let methods =
            methods.iter().enumerate().map(|(which, method)| Method::new(&method.method, which, &scored, seed));
        Ok(Self { methods: methods.collect(), is_simulated, errors })
    }

    /// The share of right answers of the method at this index, from 0 to 1.
    pub fn accuracy(&self, method: usize) -> Statistic {
        self.methods.get(method).map(|method| method.total.each[0]).unwrap_or_default()
    }

    /// For each clip that is in no figure, a message with its file, line and cause.
    pub fn errors(&self) -> &[String] {
        &self.errors
    }

    /// Every figure. Those of the first method are at the top too.
    pub fn to_json(&self) -> Value {
        let figures = |means: &Means| {
            let mut json = json!({ "clips": means.questions });
            put(&mut json, "accuracy", means.each[0]);
            put(&mut json, "difference", means.difference);
            json
        };
        let method = |method: &Method| {
            let groups = |groups: &[(&str, Means)]| {
                Map::from_iter(groups.iter().map(|(name, means)| ((*name).into(), figures(means))))
            };
            let mut json = figures(&method.total);
            (json["method"], json["unanswered"]) = (json!(method.name), json!(method.unanswered));
            (json["by_visibility"], json["by_level"]) =
                (groups(&method.by_visibility).into(), groups(&method.by_level).into());
            json
        };
        let mut json = method(&self.methods[0]);
        (json["simulated"], json["left_out"]) = (json!(self.is_simulated), json!(self.errors.len()));
        json["methods"] = self.methods.iter().map(method).collect();
        json
    }

    /// Its tables: `accuracy`, and `groups` for each method.
    pub fn to_report(&self) -> Report {
        let mut report = Report::about(["belief"]);
        report.note(counted(self.methods[0].total.questions, "clip"));
        if self.is_simulated {
            report.warn("SIMULATED: these scenes and their evidence were generated. The figures are no reproduction of the paper's.");
        }
        if !self.errors.is_empty() {
            report.warn(format!("INCOMPLETE: {} could not be scored", counted(self.errors.len(), "other clip")));
        }
        let title = |rest: &str| format!("Accuracy (%){rest}{}", if self.is_simulated { ", simulated" } else { "" });
        let mut table = Table::new([
            "method",
            ">accuracy",
            ">95% interval",
            ">difference from the first",
            ">95% interval",
            ">unanswered",
        ]);
        for Method { name, unanswered, total: Means { each: [own, _], difference, .. }, .. } in &self.methods {
            let figures = [own, difference].map(|figure| [points(figure.value), interval(*figure)]).concat();
            table.row([name.clone()].into_iter().chain(figures).chain([unanswered.to_string()]));
        }
        report.table("accuracy", title(""), table);
        for method in &self.methods {
            let mut table = Table::new(["", ">clips", ">accuracy", ">95% interval"]);
            for (name, means) in method.by_visibility.iter().chain(&method.by_level) {
                let name = name
                    .replace('_', " ")
                    .replace("a only sees b", "A only sees B")
                    .replace("b only sees a", "B only sees A");
                table.row([name, means.questions.to_string(), points(means.each[0].value), interval(means.each[0])]);
            }
            report.table("groups", title(&format!(" of {} by visibility and level", method.name)), table);
        }
        report
    }
}

impl Method {
    fn new(name: &str, which: usize, scored: &[Scored], seed: u64) -> Self {
        let means = |is_in: &dyn Fn(&Truth) -> bool| {
            let mut paired = Paired::default();
            for (index, (truth, answers)) in scored.iter().enumerate().filter(|(_, (truth, _))| is_in(truth)) {
                let score = |which: usize| f64::from(answers[which] == Some(truth.direction));
                paired.add(&index.to_string(), &[], [Some(score(which)), (which > 0).then(|| score(0))]);
            }
            paired.means(seed)
        };
        let with_clips = |groups: &[(&'static str, Means)]| {
            groups.iter().copied().filter(|(_, means)| means.questions > 0).collect()
        };
        Self {
            name: name.into(),
            unanswered: scored.iter().filter(|(_, answers)| answers[which].is_none()).count(),
            total: means(&|_| true),
            by_visibility: with_clips(&VISIBILITIES.map(|name| (name, means(&|truth| truth.visibility == Some(name))))),
            by_level: with_clips(&Level::BOTH.map(|level| (level.name(), means(&|truth| truth.level == level)))),
        }
    }
}

fn truth_of(clip: &Clip, usual: Level) -> Result<Truth, String> {
    let row = clip.row.as_ref().map_err(String::clone)?;
    let truth = row.get("truth").ok_or("it has no truth")?;
    let answer = required(truth, "belief_direction", text)?;
    let level = level_of(row)?.unwrap_or(usual);
    let visibility = |value: &Value| {
        VISIBILITIES
            .into_iter()
            .find(|name| value == name)
            .ok_or_else(|| format!("{value} is not one of {}", VISIBILITIES.join(", ")))
    };
    let direction = level.parse(&answer).map_err(|cause| format!("its truth {cause}"))?;
    Ok(Truth { direction, level, visibility: optional(truth, "visibility", visibility)? })
}
