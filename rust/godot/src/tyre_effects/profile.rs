//! `RaycastVehicleTyreEffectsProfile`.

use backroads_base::check;
use backroads_skid::effects::EffectProfile;

use crate::skid::contacts::surface_named;
use crate::support::prelude::*;

class! {
    /// What a tyre throws up from one surface, and how it sounds there.
    ///
    /// Put it in the `profiles` of a [RaycastVehicleTyreEffects], under the surface's name. A new
    /// one is tarmac's.
    pub struct RaycastVehicleTyreEffectsProfile: Resource {
        pub(super) profile: EffectProfile,
    }
    properties() {
        /// The colour of the smoke or dust. Alpha is the opacity of one thick puff.
        #[export_group(name = "Particles")]
        #[export]
        color: Color => profile.color, in check::not_negative;
        /// How thick the smoke or dust is in a hard slide.
        #[export(range = (0.0, 2.0, 0.01))]
        sliding_cloud: f64 => profile.sliding_cloud, in 0.0..=100.0;
        /// How thick it is behind a tyre that only rolls, at 80 km/h. Keep it 0 on hard ground.
        #[export(range = (0.0, 2.0, 0.01))]
        rolling_cloud: f64 => profile.rolling_cloud, in 0.0..=100.0;
        /// How long a puff lasts at most, in seconds. Longer needs more `max_particles`.
        #[export(range = (0.1, 10.0, 0.01, or_greater, suffix = "s"))]
        lifetime: f64 => profile.lifetime_s, in 0.01..=600.0;
        /// How wide a puff grows at most, in metres. Large puffs cost the graphics card most.
        #[export(range = (0.1, 10.0, 0.01, or_greater, suffix = "m"))]
        size: f64 => profile.size_m, in 0.001..=1000.0;
        /// How many stones or clods a slide throws.
        #[export(range = (0.0, 2.0, 0.01))]
        debris: f64 => profile.debris, in 0.0..=10.0;
        /// The level of the tone in a slide. Only hard ground has one.
        #[export_group(name = "Sound")]
        #[export(range = (0.0, 2.0, 0.01))]
        squeal: f64 => profile.squeal, in 0.0..=100.0;
        /// Scales that tone's pitch: lower for large tyres, higher for smooth floors.
        #[export(range = (0.25, 4.0, 0.01))]
        squeal_pitch: f64 => profile.squeal_pitch, in 0.05..=8.0;
        /// The level of the rushing and crunching in a slide.
        #[export(range = (0.0, 2.0, 0.01))]
        scrub: f64 => profile.scrub, in 0.0..=100.0;
    }
}

#[godot_api(secondary)]
impl RaycastVehicleTyreEffectsProfile {
    /// A new copy of the profile of a built-in surface, such as `"gravel"`, to change as you like.
    /// An unknown name gives an error and tarmac's.
    #[func]
    fn from_name(name: StringName) -> Gd<Self> {
        let mut resource = Self::new_gd();
        let surface = surface_named(&name, &*resource.bind());
        resource.bind_mut().profile = EffectProfile::of(surface);
        resource
    }
}
