//! JSONPaths, within limits. A short path can take exponential time, to parse and to follow.

use serde_json_path::JsonPath;

const LONGEST: usize = 1000;
/// Of brackets and parentheses.
const DEEPEST: usize = 6;
const DEEPEST_FILTERS: usize = 2;
const MOST_DESCENTS: usize = 2;
/// The product of the numbers of selectors in its brackets.
const MOST_BRANCHES: usize = 256;

pub fn parse_paths<'a>(paths: impl IntoIterator<Item = &'a String>) -> Result<Vec<JsonPath>, String> {
    let parse = |path: &String| {
        let start = String::from_iter(path.chars().take(200));
        check(path).map_err(|cause| format!("the path {start} is past a limit: it has {cause}"))?;
        JsonPath::parse(path).map_err(|cause| format!("{path} is not a JSONPath: {cause}"))
    };
    paths.into_iter().map(parse).collect()
}

/// A bracket or a parenthesis that is open.
struct Open {
    is_bracket: bool,
    has_filter: bool,
    selectors: usize,
}

fn check(path: &str) -> Result<(), String> {
    if path.chars().count() > LONGEST {
        return Err(format!("more than {LONGEST} characters"));
    }
    let (syntax, mut open, mut branches) = (without_strings(path), Vec::<Open>::new(), 1_usize);
    if syntax.matches("..").count() > MOST_DESCENTS {
        return Err(format!("\"..\" more than {MOST_DESCENTS} times"));
    }
    for (at, c) in syntax.char_indices() {
        match (c, open.last_mut()) {
            ('[' | '(', _) => open.push(Open { is_bracket: c == '[', has_filter: false, selectors: 1 }),
            (']' | ')', _) => branches = branches.saturating_mul(open.pop().map_or(1, |closed| closed.selectors)),
            ('?', Some(last)) => last.has_filter = true,
            (',', Some(last)) if last.is_bracket => last.selectors += 1,
            ('$', Some(_)) if !is_singular(&syntax[at..]) => {
                return Err("a filter that searches from \"$\" again for each item; start from \"@\" there".into());
            }
            _ => {}
        }
        if open.iter().filter(|each| each.has_filter).count() > DEEPEST_FILTERS {
            return Err(format!("filters more than {DEEPEST_FILTERS} deep"));
        } else if open.len() > DEEPEST {
            return Err(format!("brackets and parentheses more than {DEEPEST} deep"));
        } else if branches > MOST_BRANCHES {
            return Err(format!("lists of selectors that make more than {MOST_BRANCHES} combinations"));
        }
    }
    Ok(())
}

/// Also without white space.
fn without_strings(path: &str) -> String {
    let (mut syntax, mut chars) = (String::new(), path.chars().filter(|c| !c.is_whitespace()));
    while let Some(c) = chars.next() {
        if !matches!(c, '"' | '\'') {
            syntax.push(c);
            continue;
        }
        while let Some(inner) = chars.next().filter(|inner| *inner != c) {
            if inner == '\\' {
                chars.next();
            }
        }
    }
    syntax
}

/// Whether the query that `syntax` begins with can match only one value.
fn is_singular(syntax: &str) -> bool {
    let mut is_in_bracket = false;
    let query = String::from_iter(syntax.chars().take_while(|&c| {
        let goes_on = is_in_bracket || !"=!<>&|,)]".contains(c);
        is_in_bracket = c == '[' || is_in_bracket && c != ']';
        goes_on
    }));
    !query.contains(['*', '?', ':', ',']) && !query.contains("..")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyday_paths_pass_and_those_that_multiply_are_refused() {
        let passes = |path: &str| parse_paths([&path.to_owned()]).map(drop);
        for path in [
            "$..paragraphs..question",
            "$.data[?@.qas[?(@.id == $.wanted[0] && match(@.q, '[(?[(?[(?..'))]]['a','b'][0,1]",
            "$[?@.a == $['it\\'s *']].b[*]",
        ] {
            assert_eq!(passes(path), Ok(()));
        }
        let nested = |open: &str, close: &str| format!("$[?{}@{}]", open.repeat(30), close.repeat(30));
        let repeated = |step: &str| format!("${}", step.repeat(30));
        let others = ["$[?$[*]]".into(), "$[?count($..a) > 1]".into()];
        for path in [nested("@[?", "]"), nested("(", ")"), repeated("[*,*]"), repeated("..*")].iter().chain(&others) {
            assert!(passes(path).unwrap_err().contains("past a limit"), "{path}");
        }
    }
}
