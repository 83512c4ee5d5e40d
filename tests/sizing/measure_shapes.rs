//! Each `measure` command builds the exact shape that it is given.

use crate::number;
use crate::support::json;

#[test]
fn measure_builds_the_shape_that_it_is_given() {
    let cuckoo = json("measure cuckoo --buckets 64 -f 5 --probes 1000", &[]);
    // 95% of 256 slots, of 5 bits each.
    assert!(cuckoo["items"] == 243 && cuckoo["bytes"] == 160 && cuckoo["target_fp"].is_null());
    let sketch = json("measure count-min --width 100 --depth 2 -n 50 --events 1000", &[]);
    assert!(sketch["width"] == 100 && sketch["depth"] == 2);
    assert!((number(&sketch["bound"]) - 10.0 * std::f64::consts::E).abs() < 1e-9);
    assert_eq!(json("measure hll --precision 7 -n 10 --sketches 2", &[])["registers"], 128);
    for (flags, named) in [
        ("cuckoo --buckets 64 -f 5 -n 244", "capacity is 243"),
        ("cuckoo --buckets 63 -f 5", "--buckets"),
        ("cuckoo --buckets 64 -f 5 -p 1%", "-p"),
        ("count-min --width 100", "--depth"),
        ("hll --precision 7 --error 1%", "--error"),
    ] {
        crate::support::run(&format!("measure {flags}"), &[]).refuses(&[named]);
    }
}
