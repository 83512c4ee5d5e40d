use super::*;
use crate::FAMILIES;

struct Replying(fn(&Value) -> Value);

impl Implementation for Replying {
    fn ask(&mut self, case: &Value) -> Result<Value, Fault> {
        Ok(self.0(case))
    }
}

fn outcome(filter: &str, reply: fn(&Value) -> Value) -> Conformance {
    let family = FAMILIES.iter().find(|family| family.name == filter).expect("a filter");
    let settings = Settings { seed: Seed::DEFAULT, random_cases: 100, strict: false };
    run(family, settings, &mut Replying(reply))
}

#[test]
fn a_random_failure_is_shrunk_to_what_causes_it() {
    let result = outcome("logs-bloom", |case| {
        let is_random = case["name"].as_str().unwrap().starts_with("random");
        let receipts = case["receipts"].as_array().into_iter().flatten();
        let mut logs = receipts.flat_map(|receipt| receipt["logs"].as_array().unwrap());
        match is_random && logs.any(|log| log["address"].as_str().unwrap().ends_with('7')) {
            true => json!({"bits_set": 2_049}),
            false => json!({"unsupported": true, "bits_set": 2_049}),
        }
    });
    let [finding] = &result.findings[..] else { panic!("not one finding") };
    assert!(finding.shrunk && finding.mistakes.is_empty());
    let address = finding.case["receipts"][0]["logs"][0]["address"].as_str().unwrap();
    assert!(address.ends_with('7'));
    assert_eq!(finding.case["receipts"], json!([{"logs": [{"address": address, "topics": []}]}]));
}

#[test]
fn no_case_gives_its_answer_away_and_refusing_everything_fails() {
    for family in FAMILIES {
        let echoed = outcome(family.name, Value::clone);
        assert_eq!((echoed.total.checked(), echoed.ignored_fields.len()), (0, 0));
    }
    for filter in ["bip37", "bip158"] {
        let refusing = outcome(filter, |case| match case["kind"] == "invalid" {
            true => json!({"refused": true}),
            false => json!({"unsupported": true}),
        });
        assert!(refusing.total.failed > 0 && refusing.total.passed > 0);
    }
}

#[test]
fn a_trivial_field_rules_out_next_to_nothing() {
    let result = outcome("bip158", |case| match case["elements"].as_array() {
        Some(elements) => json!({"n": elements.len()}),
        None => json!({"unsupported": "only sets"}),
    });
    assert_eq!((result.total.failed, result.total.unanswered), (0, 0));
    assert!(result.not_ruled_out.contains(&"modulo_for_product"));
    assert!(!result.not_ruled_out.contains(&"collisions_dropped"));
}

#[test]
fn a_wrong_reply_does_not_hide_behind_a_habit() {
    let verdict = |name: &str, reply: Value| {
        let family = FAMILIES.iter().find(|family| family.name == "bip37").unwrap();
        let vectors = (family.listed)(Seed::DEFAULT);
        vectors.iter().find(|vector| vector.name == name).unwrap().case.habit(&reply).is_some()
    };
    assert!(verdict("two outputs", json!({"matched_indices": [1]})));
    assert!(!verdict("two outputs", json!({"matched_indices": []})));
    assert!(!verdict("two outputs", json!({"refused": true})));
    assert!(verdict("over the limit", json!({"refused": true})));
    assert!(!verdict("small", json!({"refused": true})));
    assert!(!verdict("small", json!({"core": null})));
    assert!(!verdict("small", json!({"core": {"bytes": null}})));
    assert!(!verdict("small", json!({"core": {"bytes": "36001"}})));
    assert!(verdict("small", json!({"core": {"bytes": "4"}})));
}

#[test]
fn only_the_long_cases_may_take_too_long() {
    struct SlowFrom(usize);
    impl Implementation for SlowFrom {
        fn ask(&mut self, case: &Value) -> Result<Value, Fault> {
            match case.to_string().len() < self.0 {
                true => Ok(json!({"unsupported": true})),
                false => Err(Fault::Timeout(Default::default())),
            }
        }
    }
    let family = FAMILIES.iter().find(|family| family.name == "bip158").unwrap();
    let settings = Settings { seed: Seed::DEFAULT, random_cases: 5, strict: false };
    let result = run(family, settings, &mut SlowFrom(100_000));
    assert_eq!(result.stopped, None);
    assert_eq!((result.timed_out.len(), result.total.unanswered), (4, 4));
    assert_eq!(result.gaps().count(), 1);
    assert!(run(family, settings, &mut SlowFrom(10_000)).stopped.is_some());
}

#[test]
fn a_blocks_elements_may_come_in_any_order() {
    let family = FAMILIES.iter().find(|family| family.name == "bip158").unwrap();
    let vectors = (family.listed)(Seed::DEFAULT);
    let case = &vectors.iter().find(|vector| vector.name == "one payment").unwrap().case;
    let mut reply = case.answer(Planted::Nothing);
    reply["elements"].as_array_mut().unwrap().reverse();
    assert_ne!(reply, case.answer(Planted::Nothing));
    case.tidy(&mut reply);
    assert_eq!(reply, case.answer(Planted::Nothing));
}
