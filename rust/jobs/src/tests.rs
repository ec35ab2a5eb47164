//! Each test holds its workers at a gate, so that none depends on timing.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use crate::Priority::{Background, Urgent};
use crate::pool::Pool;
use crate::{PeriodicThread, Task, TaskSet};

/// A pool of two workers. Each is held until its sender is dropped.
fn held_pool() -> (&'static Pool, [Sender<()>; 2]) {
    let pool: &Pool = Box::leak(Box::new(Pool::new(2)));
    let all_held = Arc::new(Barrier::new(3));
    let gates = [(); 2].map(|()| {
        let ((gate, opened), all_held) = (mpsc::channel(), all_held.clone());
        pool.spawn(Urgent, move || {
            all_held.wait();
            let _ = opened.recv();
        });
        gate
    });
    all_held.wait();
    (pool, gates)
}

#[test]
fn urgent_jobs_start_first_and_each_priority_in_order() {
    let (pool, [gate, _held]) = held_pool();
    let (log, started) = mpsc::channel();
    for (name, priority) in "aXbY".chars().zip([Background, Urgent, Background, Urgent]) {
        let log = log.clone();
        pool.spawn(priority, move || log.send(name).unwrap());
    }
    drop((log, gate));
    assert_eq!(String::from_iter(started), "XYab");
}

#[test]
fn waiting_jobs_run_between_slices() {
    let (pool, [gate, _held]) = held_pool();
    let (log, ran) = mpsc::channel();
    let _tasks = [('a', 3), ('b', 2)].map(|(name, mut left)| {
        let log = log.clone();
        Task::on(pool, Background, move || {
            log.send(name).unwrap();
            left -= 1;
            (left == 0).then_some(())
        })
    });
    drop((log, gate));
    assert_eq!(String::from_iter(ran), "ababa");
}

#[test]
fn a_waiter_does_what_no_worker_has_begun() {
    let (pool, _held) = held_pool();
    let mut slice_count = 0;
    let mut task = Task::on(pool, Urgent, move || {
        slice_count += 1;
        (slice_count == 3).then(|| thread::current().id())
    });
    assert_eq!((task.poll(), task.is_idle()), (None, false));
    assert_eq!(task.wait(), Some(thread::current().id()));
    assert!(task.is_idle());
}

#[test]
fn a_waiter_gets_what_a_worker_has_begun() {
    let begun = Arc::new(Barrier::new(2));
    let in_job = begun.clone();
    let mut task = Task::urgent(move || {
        in_job.wait();
        thread::current().id()
    });
    begun.wait();
    assert_ne!(task.wait().unwrap(), thread::current().id());
}

#[test]
fn a_dropped_task_never_begins() {
    let (pool, gates) = held_pool();
    let (log, ran) = mpsc::channel();
    drop(Task::on(pool, Background, move || log.send(()).ok()));
    drop(gates);
    pool.shut_down();
    assert_eq!(ran.iter().count(), 0);
}

#[test]
fn shutting_down_runs_the_queue_ends_endless_jobs_and_allows_a_restart() {
    let (pool, gates) = held_pool();
    let (log, ran) = mpsc::channel();
    let _endless = Task::<()>::on(pool, Background, || None);
    let first_log = log.clone();
    pool.spawn(Background, move || first_log.send(1).unwrap());
    drop(gates);
    pool.shut_down();
    assert_eq!(ran.try_recv(), Ok(1));
    pool.spawn(Background, move || log.send(2).unwrap());
    assert_eq!(ran.recv(), Ok(2));
}

#[test]
fn a_set_gives_each_result_once_and_forgets_jobs_that_panic() {
    let mut set = TaskSet::default();
    for index in 0..40 {
        crate::spawn(Background, || panic!("a panic on purpose"));
        set.spawn(move || {
            assert!(index % 2 == 0, "a panic on purpose");
            index
        });
    }
    assert_eq!(set.len(), 40);
    let mut results = Vec::new();
    while !set.is_empty() {
        results.extend(set.poll());
        thread::yield_now();
    }
    results.sort_unstable();
    assert_eq!(results, Vec::from_iter((0..40).step_by(2)));
}

#[test]
fn a_periodic_job_runs_until_it_declines_or_its_thread_ends() {
    let thread = PeriodicThread::start("test", Duration::from_micros(100)).unwrap();
    let ((log, calls), (endless_log, endless_calls)) = (mpsc::channel(), mpsc::channel());
    let mut count = 0;
    thread.add(move || endless_log.send(()).is_ok());
    thread.add(move || {
        count += 1;
        log.send(count).is_ok() && count < 3
    });
    assert_eq!(Vec::from_iter(calls), [1, 2, 3]);
    thread.shut_down();
    assert!(endless_calls.iter().count() >= 3);
}

#[test]
fn no_job_of_a_burst_is_left_waiting_while_a_worker_is_free() {
    let (pool, gates) = held_pool();
    drop(gates);
    for _ in 0..2000 {
        // Each needs the other to be running, so both workers must hear of theirs.
        let (both_begun, (done, ended)) = (Arc::new(Barrier::new(2)), mpsc::channel());
        for _ in 0..2 {
            let (both_begun, done) = (both_begun.clone(), done.clone());
            pool.spawn(Urgent, move || _ = done.send(both_begun.wait()));
        }
        assert!(ended.recv_timeout(Duration::from_secs(60)).is_ok());
    }
}
