//! Is this a key that some service issued?
//!
//! Gitleaks keeps a rule for each of some two hundred services, and the crate `secrets_scanner` carries them. Compiling
//! them all takes far longer than a write, so a rule is compiled only once a text holds one of its keywords.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::Regex;
use secrets_scanner::entropy::shannon_entropy;
use secrets_scanner::rules::BUNDLED_RULES;
use secrets_scanner::rules::validation::compile_bytes_regex;
use secrets_scanner::{RuleConfig, RulesetConfig};

/// Rules that go by a nearby word alone. In conversation they would take commit hashes and ids for keys.
const LOOSE: [&str; 3] = ["kingfisher.", "generic-", "curl-"];

struct Rules {
    each: Vec<(RuleConfig, OnceLock<Option<Regex>>)>,
    keywords: AhoCorasick,
    /// For each keyword, its rule.
    owners: Vec<usize>,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let all: RulesetConfig = toml::from_str(BUNDLED_RULES).expect("the crate checks its rules");
    let is_used = |rule: &RuleConfig| {
        rule.path.is_none() && !LOOSE.iter().any(|start| rule.id.starts_with(start))
    };
    let rules: Vec<_> = all.rules.into_iter().filter(is_used).collect();
    let (owners, keywords): (Vec<_>, Vec<_>) = (0..)
        .zip(&rules)
        .flat_map(|(n, rule)| rule.keywords.iter().map(move |word| (n, word.clone())))
        .unzip();
    Rules {
        each: rules.into_iter().map(|it| (it, OnceLock::new())).collect(),
        keywords: AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(keywords)
            .expect("the keywords are few"),
        owners,
    }
});

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let rules = &*RULES;
    let mut is_cued = vec![false; rules.each.len()];
    for keyword in rules.keywords.find_overlapping_iter(text) {
        is_cued[rules.owners[keyword.pattern()]] = true;
    }
    let mut found = Vec::new();
    for ((rule, compiled), _) in rules.each.iter().zip(is_cued).filter(|(_, is)| *is) {
        let regex = compiled.get_or_init(|| compile_bytes_regex(rule.regex.as_ref()?).ok());
        for groups in regex
            .iter()
            .flat_map(|it| it.captures_iter(text.as_bytes()))
        {
            let secret = groups.get(rule.secret_group.unwrap_or(1)).or(groups.get(0));
            let is_random = |range: &Range<usize>| {
                let secret = text
                    .get(range.clone())
                    .filter(|it| !super::is_placeholder(it));
                secret.is_some_and(|it| shannon_entropy(it) >= rule.entropy.unwrap_or(0.0))
            };
            found.extend(secret.map(|it| it.range()).filter(is_random));
        }
    }
    found
}
