//! Makes two peers agree on a crash, when each simulates one of the vehicles.
//!
//! Each sees the other's vehicle late, so either may see a blow first, or alone. So each keeps the
//! sums of the impulses that its vehicle has taken from the other, and sends them. A peer whose
//! sums are behind makes up the difference. The two sets of sums end equal and opposite, which
//! conserves momentum. A blow that both saw counts once, and a lost packet only delays it.

use glam::{DVec3, Vec3};

use crate::crash_report::{ImpulseSums, blended, lead_n_s};
use crate::{CrashReport, CrashReports};

/// The vehicles that it remembers.
const CAPACITY: usize = 64;
/// A report is sent for this long after it last grew. What the other has not taken by then, it
/// never will: its vehicle may be frozen.
const OPEN_S: f64 = 2.0;
/// Over this last part of that time, the other's debt fades.
const FADING_S: f64 = 1.0;

/// An impulse on a vehicle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CrashImpulse {
    /// In the world's axes.
    pub impulse_n_s: DVec3,
    /// Where it acts, from the vehicle's centre of mass and in its own axes.
    pub arm_m: DVec3,
}

#[derive(Clone, Copy, Debug, Default)]
struct PeerAccount {
    stream: u16,
    taken_n_s: ImpulseSums,
    /// What the other is shown to have taken, turned round.
    given_n_s: ImpulseSums,
    /// The same when its report was last whole.
    given_before_n_s: ImpulseSums,
    arm_m: Vec3,
    /// How much longer it is sent.
    open_s: f64,
}

/// One simulated vehicle's accounts with those of other peers.
#[derive(Debug)]
pub struct ImpulseLedger {
    /// The latest first.
    accounts: Vec<PeerAccount>,
}

impl Default for ImpulseLedger {
    fn default() -> Self {
        Self {
            accounts: Vec::with_capacity(CAPACITY),
        }
    }
}

impl ImpulseLedger {
    /// Notes a contact on this peer, in which the vehicle of `stream` was given `push`.
    pub fn record(&mut self, stream: u16, push: CrashImpulse) {
        let account = self.open(stream);
        let owed_n_s = lead_n_s(account.taken_n_s, account.given_n_s).length();
        let size_n_s = push.impulse_n_s.length();
        let share = size_n_s / (size_n_s + owed_n_s).max(f64::MIN_POSITIVE);
        account.arm_m = account.arm_m.lerp(push.arm_m.as_vec3(), share as f32);
        for (axis, given_n_s) in push.impulse_n_s.to_array().into_iter().enumerate() {
            account.taken_n_s[2 * axis + usize::from(given_n_s > 0.0)] += given_n_s.abs() as f32;
        }
    }

    /// Takes the report that the vehicle of `stream` shows, and returns what is due on this one.
    pub fn settle(&mut self, stream: u16, report: &CrashReport) -> Option<CrashImpulse> {
        let known = self.accounts.iter_mut().find(|it| it.stream == stream);
        let account = match known {
            Some(account) => account,
            None => self.open(stream),
        };
        let whole_n_s = std::array::from_fn(|way| report.taken_n_s[way ^ 1]);
        account.given_n_s = blended(account.given_before_n_s, whole_n_s, report.share);
        if report.share == 1.0 {
            account.given_before_n_s = whole_n_s;
        }
        let (taken_n_s, given_n_s) = (account.taken_n_s, account.given_n_s);
        let even_n_s = std::array::from_fn(|way| taken_n_s[way].max(given_n_s[way]));
        (even_n_s != taken_n_s).then(|| {
            self.open(stream).taken_n_s = even_n_s;
            CrashImpulse {
                impulse_n_s: lead_n_s(given_n_s, taken_n_s),
                arm_m: report.arm_m.as_dvec3(),
            }
        })
    }

    /// What the vehicle of `stream` has been given here, and is not yet shown to have taken.
    pub fn debt(&self, stream: u16) -> Option<CrashImpulse> {
        let account = self.open_accounts().find(|it| it.stream == stream)?;
        let owed_n_s = -lead_n_s(account.taken_n_s, account.given_n_s);
        (owed_n_s != DVec3::ZERO).then(|| CrashImpulse {
            impulse_n_s: owed_n_s * (account.open_s / FADING_S).min(1.0),
            arm_m: account.arm_m.as_dvec3(),
        })
    }

    /// Lets `dt_s` pass.
    pub fn age(&mut self, dt_s: f64) {
        for account in self.accounts.iter_mut().take_while(|it| it.open_s > 0.0) {
            account.open_s -= dt_s;
            if account.open_s <= 0.0 {
                // Or it would fall due in their next crash.
                account.taken_n_s = account.given_n_s;
            }
        }
    }

    /// Whether it has anything to send.
    pub fn is_open(&self) -> bool {
        self.open_accounts().next().is_some()
    }

    /// What to send.
    pub fn reports(&self) -> CrashReports {
        let mut reports = self.open_accounts().map(|account| CrashReport {
            stream: account.stream,
            taken_n_s: account.taken_n_s,
            arm_m: account.arm_m,
            share: 1.0,
        });
        CrashReports(std::array::from_fn(|_| reports.next()))
    }

    fn open_accounts(&self) -> impl Iterator<Item = &PeerAccount> {
        self.accounts.iter().take_while(|it| it.open_s > 0.0)
    }

    /// Puts an account first, to be sent anew.
    fn open(&mut self, stream: u16) -> &mut PeerAccount {
        let known = self.accounts.iter().position(|it| it.stream == stream);
        let account = known.map_or_else(PeerAccount::default, |index| self.accounts.remove(index));
        self.accounts.truncate(CAPACITY - 1);
        let account = PeerAccount {
            stream,
            open_s: OPEN_S,
            ..account
        };
        self.accounts.insert(0, account);
        &mut self.accounts[0]
    }
}
