//! The progressive pedal.

use backroads_engine::runtime::EngineTick;

use crate::engines;
use crate::game::Game;

#[test]
fn torque_is_roughly_proportional_to_a_progressive_pedal_and_a_whole_one_gives_all() {
    for engine in [engines::v8(), engines::inline_four(), engines::v12()] {
        for rpm in [1_500.0, 3_000.0, 6_000.0] {
            let torque_nm = |pedal: f64, progressive_pedal: bool| {
                let mut game = Game::new(engine, rpm, pedal, 48_000);
                let tick = EngineTick {
                    dt_s: 0.02,
                    progressive_pedal,
                    ..game.input
                };
                (0..60)
                    .map(|_| game.runtime.tick(&tick).torque_nm)
                    .skip(30)
                    .sum::<f64>()
                    / 30.0
            };
            let [shut_nm, open_nm] = [0.0, 1.0].map(|pedal| torque_nm(pedal, true));
            for pedal in [0.25, 0.5, 0.75] {
                let share = (torque_nm(pedal, true) - shut_nm) / (open_nm - shut_nm);
                let name = &engine.model.spec().name;
                assert!(
                    (share - pedal).abs() < 0.2,
                    "{share} for {pedal} at {rpm} rpm in {name}"
                );
            }
            assert_eq!(open_nm, torque_nm(1.0, false));
        }
    }
}
