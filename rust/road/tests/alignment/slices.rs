use std::sync::Arc;

use backroads_road::alignment::{
    DesignLimits, RouteEnd, RouteRequest, RouteSearch, SearchProgress,
};
use backroads_terrain::Land as Preset;

use crate::find;
use crate::lands::Terrain;

fn mountain_leg() -> (Terrain, RouteRequest) {
    let land = Terrain::preset(Preset::Mountains, 0);
    let [from, to] = land.journeys(3000.0).nth(1).unwrap().map(RouteEnd::at);
    (land, RouteRequest::new(from, to, DesignLimits::default()))
}

#[test]
fn a_search_passed_from_thread_to_thread_finds_the_same_route_with_rising_progress() {
    let (land, request) = mountain_leg();
    let progress = Arc::<SearchProgress>::default();
    let mut search = RouteSearch::new(land.clone(), request.clone(), progress.clone());
    let mut shares = vec![0.0];
    let outcome = loop {
        let slice = std::thread::scope(|scope| scope.spawn(|| search.advance()).join().unwrap());
        shares.push(progress.share());
        if let Some(outcome) = slice {
            break outcome;
        }
    };
    assert_eq!(outcome.unwrap(), find(&land, &request).unwrap());
    assert!(shares.len() > 30, "only {} slices", shares.len());
    assert!(
        shares
            .windows(2)
            .all(|pair| (0.0..0.25).contains(&(pair[1] - pair[0])))
    );
    assert_eq!(
        shares.iter().position(|&share| share == 1.0),
        Some(shares.len() - 1)
    );
}
