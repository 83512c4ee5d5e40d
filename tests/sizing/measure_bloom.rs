//! `measure bloom` against the formula.

use filterlab_sketch::BloomFilter;
use filterlab_sketch::sizing::BloomShape;

use crate::support::{json, run};
use crate::{assert_agrees, formula, interval, number, rows};

#[test]
fn a_large_filter_follows_the_formula() {
    let result = json("measure bloom -n 300k -p 1%", &[]);
    assert_agrees(&result["fp_measured"], 0.01004, 0.06);
    assert_eq!((&result["filters"], &result["false_negatives"]), (&1.into(), &0.into()));
    assert!((number(&result["estimated_items"]) / 300_000.0 - 1.0).abs() < 0.002);
    assert!(result["agrees_with_formula"] == true && result["bit_array"].is_null());
}

#[test]
fn the_formula_understates_a_small_filter() {
    let result = json("measure bloom -n 6 -m 64 -k 7", &[]);
    assert!(interval(&result["fp_measured"]).0 > formula(6.0, 64.0, 7.0));
    // The closed form in Stirling numbers, evaluated with Python's exact fractions.
    let exact = 0.006859411806;
    assert_agrees(&result["fp_measured"], exact, 0.08);
    assert!((number(&result["exact_fp"]) - exact).abs() < 1e-9);
    assert!(result["agrees_with_formula"] == false && result["agrees_with_exact"] == true);
}

#[test]
fn the_best_number_of_hashes_fills_half_the_filter() {
    let sweep = json("measure bloom -n 10k -m 43281 --sweep k", &[]);
    let points = rows(&sweep["points"]);
    for (point, hashes) in points.iter().zip(1..=8) {
        assert_eq!(point["hashes"], hashes);
        assert_agrees(&point["fp_measured"], formula(1e4, 43_281.0, hashes.into()), 0.1);
    }
    let rate = |at: &usize| number(&points[*at]["fp_measured"]["rate"]);
    let best = &points[(0..8).min_by(|a, b| rate(a).total_cmp(&rate(b))).unwrap()];
    assert_eq!(best["hashes"], 3);
    assert!((number(&best["fill"]) - 0.5).abs() < 0.005);
}

#[test]
fn too_many_items_saturate_the_filter() {
    let sweep = json("measure bloom -n 2000 -m 10k -k 3 --sweep n", &[]);
    let points = rows(&sweep["points"]);
    for point in &points[1..8] {
        assert_agrees(&point["fp_measured"], formula(number(&point["items"]), 1e4, 3.0), 0.2);
    }
    assert_eq!(points[11]["items"], 32_000);
    assert!(number(&points[11]["fp_measured"]["rate"]) > 0.999);
}

#[test]
fn queries_and_the_drawing_are_those_of_the_librarys_filter() {
    let command = "measure bloom -n 13 -m 128 --probes 10k --filters 1 --find-false-positive \
                   --query item-1-12 --query item-1-13";
    let result = json(command, &[]);
    let mut filter = BloomFilter::new(BloomShape::new(128, 7).unwrap()).unwrap();
    (0..13).for_each(|index| filter.insert(&format!("item-1-{index}")));
    let bits: String = (0..128).map(|at| if filter.bit(at) { '1' } else { '0' }).collect();
    assert_eq!(result["bit_array"], bits);

    let queries = rows(&result["queries"]);
    let verdicts: Vec<_> = queries.iter().map(|query| &query["verdict"]).collect();
    assert_eq!(verdicts, ["member", "absent", "false_positive"]);
    assert_eq!(queries[2]["item"], result["search"]["false_positive"]);
    for query in queries {
        let probed: Vec<u64> = filter.shape().positions(query["item"].as_str().unwrap()).collect();
        let clear: Vec<u64> = probed.iter().copied().filter(|&at| !filter.bit(at)).collect();
        assert_eq!(
            (&query["positions"], &query["clear_positions"]),
            (&probed.into(), &clear.into())
        );
    }

    let text = run(command, &[]).exits(0).stdout.replace(' ', "");
    let drawn = bits.replace('1', "#").replace('0', ".");
    assert!(text.contains(&format!("\n0{}\n", &drawn[..64])), "{text}");
    assert!(text.contains(&format!("\n64{}\n", &drawn[64..])), "{text}");
}

#[test]
fn a_rate_too_low_to_count_is_a_bound() {
    let command = "measure bloom -n 100 -p 1e-12 --probes 1000 --find-false-positive";
    let prose = run(command, &[]).exits(0).prose();
    assert!(
        prose.contains("for all of the 1,000 absent items") && prose.contains("< 0.383%"),
        "{prose}"
    );
    assert!(prose.contains("tried 1,000 absent items, and found none"), "{prose}");
}
