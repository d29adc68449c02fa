//! Each condition, measured on the stored samples that it gives.

use std::ops::Range;

use mishear_base::testing::tone;

use super::*;
use crate::measure::power;

const SECOND: usize = RATE as usize;

fn clip(samples: Vec<f32>) -> Clip {
    Clip::from_audio(Audio::new(samples, RATE)).unwrap()
}

fn under(condition: &str, samples: &[f32], sources: &Sources) -> Vec<f32> {
    Condition::parse(condition).unwrap().apply(&clip(samples.to_vec()), 7, sources).unwrap().0.samples()
}

fn decibels(ratio: f64) -> f64 {
    10.0 * ratio.log10()
}

fn band_power(samples: &[f32], hertz: Range<f64>) -> f64 {
    let spectrum = spectrum::forward(samples, samples.len()).unwrap();
    let inside = |(bin, _): &(i32, _)| hertz.contains(&(f64::from(*bin) * f64::from(RATE) / samples.len() as f64));
    (0..).zip(spectrum).filter(inside).map(|(_, value)| f64::from(value.norm_sqr())).sum()
}

/// Two seconds of "speech" between long pauses, which a ratio must ignore.
fn speech() -> Vec<f32> {
    [vec![0.0; SECOND], tone(440.0, RATE, 2 * SECOND), vec![0.0; 3 * SECOND]].concat()
}

/// The part of `noisy` that is a multiple of `speech`, against the rest. So it holds at any scale.
fn snr(noisy: &[f32], speech: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum::<f64>();
    let gain = dot(noisy, speech) / dot(speech, speech);
    let noise: Vec<f32> = noisy.iter().zip(speech).map(|(noisy, speech)| noisy - gain as f32 * speech).collect();
    decibels(gain * gain * power(&speech[SECOND..3 * SECOND]) / power(&noise))
}

fn folder_with(files: &[(&str, Vec<f32>)]) -> (tempfile::TempDir, Recordings) {
    let folder = tempfile::tempdir().unwrap();
    for (name, samples) in files {
        mishear_base::files::write_atomically(&folder.path().join(name), &clip(samples.clone()).to_wav().unwrap())
            .unwrap();
    }
    let recordings = Recordings::find(folder.path()).unwrap();
    (folder, recordings)
}

#[test]
fn every_noise_has_its_ratio_to_the_active_speech_and_never_clips() {
    let talkers = [clip(tone(1000.0, RATE, SECOND)), clip(tone(1500.0, RATE, 9 * SECOND))];
    // Mostly silence, which must not be what is drawn.
    let (_folder, noises) = folder_with(&[("a/hum.wav", [vec![0.0; 40 * SECOND], tone(90.0, RATE, SECOND)].concat())]);
    let sources =
        Sources { noises: Some(&noises), talkers: ["a", "b"].into_iter().zip(&talkers).collect(), impulses: None };
    for kind in ["white", "pink", "babble", "noise"] {
        for wanted in [40.0, 10.0, 0.0, -10.0] {
            let noisy = under(&format!("{kind}:{wanted}"), &speech(), &sources);
            assert!((snr(&noisy, &speech()) - wanted).abs() < 0.5, "{kind}:{wanted} has {}", snr(&noisy, &speech()));
        }
    }
    let loud = under("white:-10", &speech(), &sources);
    assert_eq!(loud.iter().filter(|sample| sample.abs() > 0.9999).count(), 1);
}

#[test]
fn a_second_noise_is_measured_against_the_speech_and_not_the_first() {
    let measured = snr(&under("white:0+pink:0", &speech(), &Sources::default()), &speech());
    assert!((measured + 3.0).abs() < 0.3, "{measured}");
}

#[test]
fn white_noise_doubles_in_each_octave_and_pink_does_not() {
    for (kind, rise) in [("white", 9.0), ("pink", 0.0)] {
        let noise = &under(&format!("{kind}:0"), &speech(), &Sources::default())[3 * SECOND..];
        let measured = decibels(band_power(noise, 2000.0..4000.0) / band_power(noise, 250.0..500.0));
        assert!((measured - rise).abs() < 0.5, "{kind}: {measured}");
    }
}

#[test]
fn a_click_dies_away_in_the_rt60() {
    for rt60 in [0.1, 0.3, 0.6, 2.0, 5.0] {
        let response = under(&format!("reverb:{rt60}"), &[0.9, 0.0], &Sources::default());
        // Schroeder's integral, from 5 to 25 dB below the start of the echoes.
        let left = |at: usize| power(&response[at..]) * (response.len() - at) as f64;
        let times: Vec<usize> = (1..response.len()).collect();
        let falls = |by: f64| times.partition_point(|&at| decibels(left(at) / left(1)) > -by);
        let measured = 3.0 * (falls(25.0) - falls(5.0)) as f64 / f64::from(RATE);
        assert!((measured / rt60 - 1.0).abs() < 0.15, "{rt60}: {measured}");
    }
}

#[test]
fn a_users_impulse_response_gives_its_echo_without_its_delay() {
    let mut response = vec![0.0; 3000];
    (response[1000], response[2600]) = (0.4, 0.3);
    let (_folder, impulses) = folder_with(&[("hall.wav", response)]);
    let heard = under("reverb:files", &[0.5, 0.0], &Sources { impulses: Some(&impulses), ..Sources::default() });
    let clicks: Vec<_> = heard.iter().enumerate().filter(|(_, sample)| sample.abs() > 0.01).collect();
    assert_eq!(
        clicks.iter().map(|(at, sample)| (*at, (*sample * 100.0).round())).collect::<Vec<_>>(),
        [(16, 40.0), (1616, 30.0)]
    );
}

#[test]
fn the_phone_passes_its_band_alone_and_adds_the_noise_of_eight_bits() {
    let through =
        |hertz: f32| under("phone", &tone(hertz, RATE, 2 * SECOND), &Sources::default())[8000..24_000].to_vec();
    let gain = |hertz: f32| decibels(power(&through(hertz)).max(1e-12) / 0.125);
    for (hertz, expected) in [(300.0, -3.0), (410.0, 0.0), (1010.0, 0.0), (3290.0, 0.0), (3400.0, -3.0)] {
        assert!((gain(hertz) - expected).abs() < 0.3, "{hertz}: {}", gain(hertz));
    }
    assert!([100.0, 190.0, 3520.0, 5000.0].into_iter().all(|hertz| gain(hertz) < -50.0));
    let heard = through(1010.0);
    let [signal, all, above] = [1000.0..1020.0, 0.0..4000.0, 4000.0..8001.0].map(|band| band_power(&heard, band));
    assert!((35.0..42.0).contains(&decibels(signal / (all - signal))) && decibels(above / signal) < -70.0);
}

#[test]
fn speed_changes_the_length_and_the_pitch() {
    for factor in [0.5, 0.9, 1.25, 1.337] {
        let heard = under(&format!("speed:{factor}"), &tone(400.0, RATE, 2 * SECOND), &Sources::default());
        assert!((heard.len() as f64 - 32_000.0 / factor).abs() < 2.0);
        assert!(band_power(&heard, 395.0 * factor..405.0 * factor) > 0.95 * band_power(&heard, 0.0..8001.0));
    }
}

#[test]
fn clipping_flattens_all_that_is_within_its_decibels_of_the_peak() {
    // A sine is above half its height for two thirds of the time.
    let heard = under("clip:6.0206", &tone(101.0, RATE, SECOND), &Sources::default());
    let flat = heard.iter().filter(|sample| (sample.abs() - 0.5).abs() < 1e-4).count();
    assert!(flat.abs_diff(SECOND * 2 / 3) < 50 && heard.iter().all(|sample| sample.abs() <= 0.5), "{flat}");
}

#[test]
fn dropout_silences_its_share_of_packets_and_says_which() {
    let before = clip(tone(440.0, RATE, 2 * SECOND));
    let (after, draws) = Condition::parse("dropout:0.2").unwrap().apply(&before, 7, &Sources::default()).unwrap();
    let packets = || after.0.chunks(channel::PACKET).zip(before.0.chunks(channel::PACKET)).enumerate();
    let lost: Vec<_> =
        packets().filter(|(_, (after, _))| after.iter().all(|&sample| sample == 0)).map(|(at, _)| at).collect();
    assert_eq!((lost.len(), packets().filter(|(_, (after, before))| after == before).count()), (20, 80));
    assert_eq!(draws["steps"][0]["packets"], json!(lost));
}

#[test]
fn the_seed_alone_decides_the_draws() {
    let condition = Condition::parse("reverb:0.3+pink:10+dropout:0.1").unwrap();
    let [a, again, b] = [1, 1, 2].map(|seed| condition.apply(&clip(speech()), seed, &Sources::default()).unwrap());
    assert!(a == again && a.0 != b.0);
}

/// 50 ms each of a low and a high hiss, in turn.
fn hisses() -> Vec<f32> {
    let white = noise::white(SECOND, &mut Random::new(1, "hiss"));
    let [low, high] = [-1.0, 1.0]
        .map(|side| spectrum::filter(&white, 0, |hertz| 0.03 * (side * (hertz / 2000.0 - 2.0)).exp()).unwrap());
    (0..SECOND).map(|at| if (at / 800).is_multiple_of(2) { low[at] } else { high[at] }).collect()
}

#[test]
fn slurring_runs_sounds_together_and_keeps_their_loudness_and_the_silence() {
    let speech = [hisses(), vec![0.0; SECOND]].concat();
    let contrast = |sound: &[f32]| {
        let lowness = |part: &[f32]| decibels(band_power(part, 0.0..4000.0) / band_power(part, 4000.0..8000.0));
        sound[..SECOND].chunks(1600).map(|pair| lowness(&pair[..800]) - lowness(&pair[800..])).sum::<f64>() / 10.0
    };
    let slurred = ["slur:0.1", "slur:1", "slur:2"].map(|condition| under(condition, &speech, &Sources::default()));
    let [none, some, much] = slurred.each_ref().map(|sound| contrast(sound) / contrast(&speech));
    assert!(none > 0.95 && some < 0.8 && much < 0.6 * some, "{none}, {some}, {much}");
    assert!(decibels(power(&slurred[1]) / power(&speech)).abs() < 1.5);
    assert!(slurred[2].len() == speech.len() && slurred[2][SECOND + 400..].iter().all(|sample| *sample == 0.0));
}

#[test]
fn a_microphone_has_the_tilt_and_the_ripple_that_it_is_given() {
    let white =
        Vec::from_iter(noise::white(4 * SECOND, &mut Random::new(1, "white")).into_iter().map(|sample| 0.03 * sample));
    let response = |condition: &str| {
        let heard = under(condition, &white, &Sources::default());
        let edge = |third: i32| 175.0 * (f64::from(third) / 3.0).exp2();
        let gain = |third| {
            decibels(
                band_power(&heard, edge(third)..edge(third + 1)) / band_power(&white, edge(third)..edge(third + 1)),
            )
        };
        assert!(decibels(power(&heard) / power(&white)).abs() < 0.1);
        Vec::from_iter((0..15).map(gain))
    };
    assert!(response("tilt:-6").windows(2).all(|pair| (pair[0] - pair[1] - 2.0).abs() < 0.3));
    let bumps = response("mic:5");
    let mean = bumps.iter().sum::<f64>() / 15.0;
    let ripple = (bumps.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / 15.0).sqrt();
    assert!((ripple - 5.0).abs() < 0.5, "{ripple}");
}

#[test]
fn gain_control_raises_quiet_speech_and_a_suppressor_lowers_only_the_noise() {
    let loud = tone(440.0, RATE, SECOND);
    let fading =
        Vec::from_iter(loud.iter().copied().chain(loud.iter().cycle().take(3 * SECOND).map(|sample| sample / 30.0)));
    let raised = under("agc:12", &fading, &Sources::default());
    assert!((decibels(power(&raised[3 * SECOND..]) / power(&fading[3 * SECOND..])) - 12.0).abs() < 0.2);

    let [noisy, cleaned] =
        ["white:20", "white:20+denoise:10"].map(|condition| under(condition, &speech(), &Sources::default()));
    let change = |part: Range<usize>| decibels(power(&cleaned[part.clone()]) / power(&noisy[part]));
    let [of_noise, of_speech] = [4 * SECOND..6 * SECOND, SECOND..3 * SECOND].map(change);
    assert!((-10.1..-6.0).contains(&of_noise) && of_speech.abs() < 0.2, "{of_noise}, {of_speech}");
}

#[test]
fn the_codec_keeps_the_timing_and_loses_more_at_a_lower_rate() {
    let [poor, good] = ["opus:6", "opus:64"].map(|condition| under(condition, &hisses(), &Sources::default()));
    assert_eq!([poor.len(), good.len()], [SECOND; 2]);
    let kept = |heard: &[f32]| {
        let difference = Vec::from_iter(heard.iter().zip(hisses()).map(|(heard, said)| heard - said));
        decibels(band_power(&hisses(), 1000.0..7000.0) / band_power(&difference, 1000.0..7000.0))
    };
    assert!(kept(&good) > 8.0 && kept(&poor) < 3.0, "{} and {}", kept(&good), kept(&poor));
}

#[test]
fn every_step_of_a_device_takes_a_click() {
    for condition in ["slur:4", "mic:20", "tilt:12", "agc:40", "denoise:40"] {
        assert_eq!(under(condition, &[0.5, -0.5, 0.2], &Sources::default()).len(), 3, "{condition}");
    }
}
