//! Random operations, run in step on the engine and on a model that is simple enough to be plainly right.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};
use stillso::Caller;

use crate::doubles::{hashing, id};
use crate::furnished::assert_sound;
use crate::support::{World, column};

/// Two slots of one value, one of many, and a key.
const SLOTS: [&str; 4] = ["colour", "shape", "badge", "setting"];
const MANY: usize = 2;
const KEY: usize = 3;
const VALUES: [&str; 4] = ["amber", "birch", "coral", "delta"];

#[derive(Clone, Copy, Debug)]
enum Step {
    /// With the days until it expires.
    Set(Option<i64>),
    Late,
    /// With the days until it is due.
    Schedule(i64),
    Hedge,
    Resolve(bool),
    Retract,
    Edit,
    Forget,
    Disable(bool),
    Erase,
    /// Sets a value and takes that back.
    Undo,
    Pass(i64),
    Maintain,
}

fn steps() -> impl Strategy<Value = Vec<(Step, usize, usize)>> {
    let step = prop_oneof![
        4 => prop::option::weighted(0.25, 1..4i64).prop_map(Step::Set),
        3 => (1..6i64).prop_map(Step::Schedule),
        2 => (1..4i64).prop_map(Step::Pass),
        1 => any::<bool>().prop_map(Step::Resolve),
        1 => any::<bool>().prop_map(Step::Disable),
        8 => prop::sample::select(vec![
            Step::Late, Step::Hedge, Step::Retract, Step::Edit, Step::Forget, Step::Erase, Step::Undo, Step::Maintain,
        ]),
    ];
    prop::collection::vec((step, 0..SLOTS.len(), 0..VALUES.len()), 40)
}

#[derive(Clone, Debug, Default)]
struct Held {
    id: Value,
    value: String,
    /// The days on which it starts, if it is scheduled, and expires.
    due: Option<i64>,
    expires: Option<i64>,
    disabled: bool,
}

struct Model<'w> {
    world: &'w World,
    day: i64,
    /// Each slot's active and scheduled values.
    slots: [Vec<Held>; 4],
    /// Makes values that have not been seen before.
    fresh: usize,
}

impl Model<'_> {
    /// Early on a day, so that the clock, which starts at noon, is never at the edge.
    fn date(day: i64) -> String {
        let start: stillso::Time = "2026-03-10".parse().unwrap();
        start.plus_seconds(day * 86_400).to_string()
    }

    fn fresh(&mut self) -> String {
        self.fresh += 1;
        format!("new{}", self.fresh)
    }

    fn active(&self, slot: usize) -> impl Iterator<Item = &Held> {
        self.slots[slot].iter().filter(|held| held.due.is_none())
    }

    fn send(&self, slot: usize, value: &str, mut fields: Value, expires: Option<i64>) -> Value {
        let expires_at = expires.map(Self::date);
        if slot == KEY {
            let request = json!({"key": SLOTS[slot], "value": value, "expires_at": expires_at});
            return self.world.call("put", request)["changes"][0].clone();
        }
        (fields["attribute"], fields["value"]) = (SLOTS[slot].into(), value.into());
        fields["cardinality"] = if slot == MANY { "many" } else { "one" }.into();
        self.world.call(
            "remember",
            json!({"facts": [fields], "expires_at": expires_at}),
        )["changes"][0]
            .clone()
    }

    /// Notes a change that made its fact current.
    fn hold(&mut self, slot: usize, change: &Value, expires: Option<i64>) {
        let value = change["fact"]["value"].as_str().unwrap().to_owned();
        if let Some(same) = self.slots[slot].iter_mut().find(|held| held.value == value) {
            assert_eq!(
                (&change["action"], &id(change)),
                (&json!("duplicate"), &same.id)
            );
            same.expires = if slot == KEY {
                expires
            } else {
                expires.or(same.expires)
            };
            return;
        }
        self.slots[slot].retain(|held| slot == MANY || held.due.is_some());
        self.slots[slot].push(Held {
            id: id(change),
            value,
            expires,
            ..Held::default()
        });
    }

    fn pass(&mut self, days: i64) {
        self.world.pass_days(days);
        self.day += days;
        for (slot, held) in self.slots.iter_mut().enumerate() {
            let has_come = |day: Option<i64>| day.is_some_and(|day| day <= self.day);
            let latest = held
                .iter()
                .map(|held| held.due)
                .filter(|due| has_come(*due))
                .max();
            held.retain(|held| slot == MANY || latest.is_none_or(|latest| held.due >= latest));
            held.retain(|held| !has_come(held.expires));
            held.iter_mut()
                .for_each(|held| held.due = held.due.filter(|&due| due > self.day));
        }
    }

    fn run(&mut self, (step, slot, pick): (Step, usize, usize)) {
        let (world, value) = (self.world, VALUES[pick]);
        let (filled, keyed) = (self.active(slot).next().is_some(), slot == KEY);
        match step {
            Step::Set(lasts) => {
                let expires = lasts.map(|days| self.day + days);
                self.hold(slot, &self.send(slot, value, json!({}), expires), expires);
            }
            Step::Late if filled && slot < MANY => {
                let late = self.fresh();
                assert_eq!(
                    self.send(slot, &late, json!({"at": "2020-01-01"}), None)["action"],
                    "backfilled"
                );
            }
            Step::Schedule(days) if !keyed => {
                let (value, due) = (self.fresh(), Some(self.day + days));
                let send = || {
                    self.send(
                        slot,
                        &value,
                        json!({"valid_from": due.map(Self::date)}),
                        None,
                    )
                };
                let id = id(&send());
                assert_eq!(send()["action"], "duplicate");
                self.slots[slot].retain(|held| slot == MANY || held.due != due);
                self.slots[slot].push(Held {
                    id,
                    value,
                    due,
                    ..Held::default()
                });
            }
            Step::Hedge if filled && slot < MANY => {
                let rival = self.fresh();
                assert_eq!(
                    self.send(slot, &rival, json!({"act": "hedged"}), None)["action"],
                    "flagged"
                );
            }
            Step::Resolve(accept) => self.resolve(accept),
            Step::Retract if !keyed => {
                self.send(slot, value, json!({"act": "retract"}), None);
                self.slots[slot].retain(|held| held.value != value);
            }
            Step::Undo => {
                let wrong = self.fresh();
                world.call(
                    "undo",
                    json!({"id": id(&self.send(slot, &wrong, json!({}), None))}),
                );
            }
            Step::Pass(days) => self.pass(days),
            Step::Maintain => drop(world.call("maintain", json!({"force": true}))),
            _ if !self.slots[slot].is_empty() => {
                self.by_id(step, slot, pick % self.slots[slot].len())
            }
            _ => {}
        }
    }

    fn resolve(&mut self, accept: bool) {
        let pending = self.world.call("pending", json!({}));
        let Some(flag) = pending["results"].get(0) else {
            return;
        };
        let change = &self
            .world
            .call("resolve", json!({"id": flag["id"], "accept": accept}))["changes"][0];
        if accept {
            self.hold(
                SLOTS
                    .iter()
                    .position(|slot| flag["attribute"] == *slot)
                    .unwrap(),
                change,
                None,
            );
        }
    }

    fn by_id(&mut self, step: Step, slot: usize, at: usize) {
        let (world, value) = (self.world, self.fresh());
        let held = &mut self.slots[slot][at];
        match step {
            Step::Edit => {
                let change =
                    &world.call("edit", json!({"id": held.id, "value": value}))["changes"][0];
                (held.id, held.value, held.disabled) = (id(change), value, false);
            }
            Step::Disable(disabled) => {
                world.call(
                    if disabled { "disable" } else { "enable" },
                    json!({"id": held.id}),
                );
                held.disabled = disabled;
            }
            Step::Forget | Step::Erase => {
                match step {
                    Step::Forget => world.call("forget", json!({"id": held.id})),
                    _ => world.call("erase", json!({"id": held.id, "scrub": false})),
                };
                self.slots[slot].remove(at);
            }
            _ => {}
        }
    }

    fn check(&self) -> Result<(), TestCaseError> {
        let line = |slot: usize, held: &Held| {
            let status = if held.due.is_some() {
                "scheduled"
            } else {
                "active"
            };
            (
                held.id.to_string(),
                format!("{}: {} {status} {}", SLOTS[slot], held.value, held.disabled),
            )
        };
        let expected: BTreeMap<_, _> = (0..SLOTS.len())
            .flat_map(|slot| self.slots[slot].iter().map(move |held| line(slot, held)))
            .collect();
        let listed = self.world.call(
            "facts",
            json!({"all": true, "filter": "status != 'flagged'"}),
        );
        let line = |fact: &Value| {
            let [text, status] = ["text", "status"].map(|field| fact[field].as_str().unwrap());
            (
                fact["id"].to_string(),
                format!("{text} {status} {}", fact["disabled"]),
            )
        };
        prop_assert_eq!(
            listed["results"]
                .as_array()
                .unwrap()
                .iter()
                .map(line)
                .collect::<BTreeMap<_, _>>(),
            expected
        );
        let served = self
            .active(KEY)
            .find(|held| !held.disabled)
            .map(|held| &held.value);
        prop_assert_eq!(
            &self.world.call("get", json!({"key": SLOTS[KEY]}))["value"],
            &json!(served)
        );
        Ok(())
    }

    /// The index that has followed every write serves the model's values, just as one that is loaded now does.
    fn check_index(&self) -> Result<(), TestCaseError> {
        let request = json!({"query": "What do you know about me? My colour, shape, badge and setting", "limit": 100});
        let warm = self.world.call("recall", request.clone());
        prop_assert_eq!(
            &warm,
            &self
                .world
                .reopen()
                .call(&Caller::owner("owner"), "recall", request)
                .unwrap()
        );
        let served = column(&warm["results"], "value")
            .into_iter()
            .zip(column(&warm["results"], "status"));
        let mut served: Vec<_> = served
            .filter(|(_, status)| status != "flagged")
            .map(|(value, _)| value)
            .collect();
        let active = (0..SLOTS.len())
            .flat_map(|slot| self.active(slot))
            .filter(|held| !held.disabled);
        let mut active: Vec<_> = active.map(|held| held.value.clone()).collect();
        served.sort();
        active.sort();
        prop_assert_eq!(served, active);
        Ok(())
    }
}

/// A runner with a fixed seed. `PROPTEST_CASES` asks for more cases.
pub fn seeded(cases: u32) -> TestRunner {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

fn agrees(cases: u32, world: impl Fn() -> Option<World>) {
    let result = seeded(cases).run(&steps(), |steps| {
        let Some(world) = &world() else { return Ok(()) };
        let mut model = Model {
            world,
            day: 0,
            slots: Default::default(),
            fresh: 0,
        };
        for (n, step) in steps.into_iter().enumerate() {
            println!("{step:?}"); // Shown on a failure, which is not shrunk.
            model.run(step);
            model.check()?;
            if n % 20 == 19 {
                model.check_index()?;
            }
        }
        assert_sound(world);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn sqlite_agrees_with_the_model() {
    agrees(24, || Some(World::sqlite(hashing)));
}

#[test]
fn postgres_agrees_with_the_model() {
    agrees(4, || World::postgres(hashing));
}
