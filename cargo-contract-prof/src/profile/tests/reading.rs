//! Merging, and profiles that are foreign, damaged or altered.

use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::program::{PROGRAM, Run};
use crate::profile::{Context, Profile};

static RAW: LazyLock<Vec<u8>> = LazyLock::new(|| fs::read(Run::new("sites").file()).unwrap());
static SAVED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut profile = read(&RAW, PROGRAM.context()).unwrap();
    profile.spans.truncate(3);
    serde_json::to_vec(&profile).unwrap()
});

fn read(bytes: &[u8], context: Context) -> Result<Profile, String> {
    let file = tempfile::NamedTempFile::with_prefix("brought-home").unwrap();
    fs::write(&file, bytes).unwrap();
    Profile::read(&[file.path().to_owned()], context).map_err(|error| format!("{error:#}"))
}

#[test]
fn raw_and_saved_profiles_add_up_and_none_counts_twice() {
    let run = Run::new("sites");
    let raw = run.file();
    let saved = raw.with_extension("json");
    let text = serde_json::to_string_pretty(&run.profile).unwrap();
    fs::write(&saved, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    let paths = [raw.parent().unwrap().to_owned(), raw, saved];
    let sum = Profile::read(&paths, PROGRAM.context()).unwrap();
    let (one, two) = (run.check("inlined"), &sum.checks[&PROGRAM.id("inlined")]);
    assert_eq!(two.measure.evaluations, 100);
    assert_eq!(
        two.sites[0].measure.total_ns,
        2 * one.sites[0].measure.total_ns
    );
    let samples = |check: &crate::profile::CheckProfile| -> u64 {
        check
            .measure
            .histogram
            .bars()
            .iter()
            .map(|bar| bar.samples)
            .sum()
    };
    assert_eq!(samples(two), 2 * samples(one));
}

#[test]
fn a_profile_of_other_sources_is_refused_by_name() {
    let edited = Context {
        sources: "edited",
        ..PROGRAM.context()
    };
    for bytes in [&RAW, &SAVED] {
        let error = read(bytes, edited).unwrap_err();
        assert!(
            error.contains("brought-home") && error.contains("other sources"),
            "{error}"
        );
    }
}

#[test]
fn sites_from_another_machine_are_found_in_the_build_with_the_same_id() {
    let machine = tempfile::tempdir_in(PROGRAM.executable.parent().unwrap()).unwrap();
    let deployed = machine.path().join("server");
    fs::hard_link(&PROGRAM.executable, &deployed).unwrap();
    let raw = fs::read(Run::of(&deployed, "sites").file()).unwrap();
    drop(machine);

    let sites = |profile: &Profile| profile.checks[&PROGRAM.id("inlined")].sites.len();
    let without = read(&raw, PROGRAM.context()).unwrap();
    assert_eq!(sites(&without), 0);
    assert!(without.notes[0].contains("server"));
    let context = Context {
        executables: &[PROGRAM.executable.parent().unwrap().to_owned()],
        ..PROGRAM.context()
    };
    assert_eq!(sites(&read(&raw, context).unwrap()), 1);
}

/// Both files are as release 0.1.0 wrote them.
#[test]
fn profiles_of_the_first_release_open_whole() {
    let saved = Profile::from_json(include_bytes!("format-1.json")).unwrap();
    let context = Context {
        sources: &saved.sources,
        ..PROGRAM.context()
    };
    let raw = read(include_bytes!("format-1.cprof"), context).unwrap();
    let counts = |profile: &Profile| {
        Vec::from_iter(
            profile
                .checks
                .values()
                .map(|it| (it.measure.evaluations, it.measure.histogram.clone())),
        )
    };
    assert_eq!(counts(&raw), counts(&saved));
    assert_eq!((raw.cpu_ns, raw.spans), (saved.cpu_ns, saved.spans));
    let mut sites = saved.checks.values().flat_map(|it| &it.sites);
    assert!(sites.any(|it| it.measure.evaluations == 20 && it.measure.below_resolution));
}

/// Mostly links and small counts, which the reader follows, and some that overflow.
fn word() -> impl Strategy<Value = u64> {
    prop_oneof![0..3000u64, any::<u64>(), Just(u64::MAX), Just(u64::MAX / 2)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 100,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_truncated_profile_is_an_error(length: Index) {
        for bytes in [&RAW, &SAVED] {
            let error = read(&bytes[..length.index(bytes.len())], PROGRAM.context()).unwrap_err();
            prop_assert!(error.contains("brought-home"));
        }
    }

    #[test]
    fn an_altered_raw_profile_is_an_error_or_adds_up(
        changes in prop::collection::vec((any::<Index>(), word()), 1..12),
    ) {
        let mut words = RAW.as_chunks().0.to_vec();
        let in_use: Vec<_> = (0..words.len()).filter(|&at| words[at] != [0; 8]).collect();
        for (place, word) in changes {
            words[*place.get(&in_use)] = word.to_le_bytes();
        }
        is_an_error_or_adds_up(words.as_flattened());
    }

    #[test]
    fn an_altered_saved_profile_is_an_error_or_adds_up(place: Index, number in word(), byte: u8) {
        let text = str::from_utf8(&SAVED).unwrap();
        let digits: Vec<_> = text.match_indices(':').map(|(at, _)| at + 1).collect();
        let (before, after) = text.split_at(*place.get(&digits));
        let after = after.trim_start_matches(|letter: char| letter.is_ascii_digit());
        is_an_error_or_adds_up(format!("{before}{number}{after}").as_bytes());
        let mut bytes = SAVED.clone();
        *place.get_mut(&mut bytes) = byte;
        is_an_error_or_adds_up(&bytes);
    }
}

fn is_an_error_or_adds_up(bytes: &[u8]) {
    match read(bytes, PROGRAM.context()) {
        Err(error) => assert!(error.contains("brought-home")),
        Ok(once) => {
            let mut twice = once.clone();
            twice.append(once.clone()).unwrap();
            twice.tidy();
            for (id, check) in &once.checks {
                let (once, twice) = (&check.measure, &twice.checks[id].measure);
                assert_eq!(twice.evaluations, once.evaluations.saturating_mul(2));
                assert!(twice.histogram.bars().is_sorted_by_key(|bar| bar.up_to_ns));
            }
        }
    }
}
