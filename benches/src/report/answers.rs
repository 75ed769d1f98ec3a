//! What a reader asks first: which path wins at which count, and how many fit in a frame.

use std::collections::HashMap;

use throng::Path;

use super::labels::Labels;
use crate::analysis::{Capacity, Winner, capacity, winners, work};
use crate::grouping::grouped;
use crate::results::{Budget, Flag, Key, Results, Row};
use crate::table::Table;
use crate::units::{count, rounded_count, time};

/// What `row` counts, as a plural.
pub(super) fn items(row: &Row) -> &str {
    let built_in = || crate::workloads::ALL.iter().find(|spec| spec.name == row.key.workload);
    row.items.as_deref().or_else(|| Some(built_in()?.items.name())).unwrap_or("items")
}

/// A line for each piece of work. Rows that are wrong take no part, and a software adapter cannot win.
pub(super) fn answers(results: &Results, budget_ms: f64) -> Table {
    let fits = Path::ALL.map(|path| format!("in {} on {path}", time(budget_ms)));
    let headings = ["workload", "of", "fastest path"].into_iter().chain(fits.iter().map(String::as_str));
    let mut table = Table::new(&headings.collect::<Vec<_>>());

    let work_of = |key: &Key| Key { workload: key.workload.clone(), settings: work(key), ..Key::default() };
    let mut searched: HashMap<(Key, &str), u64> = HashMap::new();
    for Budget { key, .. } in results.budgets.iter().filter(|budget| budget.budget_ms == budget_ms) {
        let best = searched.entry((work_of(key), &key.path)).or_default();
        *best = key.count.max(*best);
    }
    let right = results.results.iter().filter(|row| !row.is(Flag::Wrong));
    let pieces = grouped(right, |row| work_of(&row.key));
    let labels = Labels::among(pieces.iter().map(|(key, _)| key));
    let on_software = |row: &Row| {
        row.is(Flag::Software) || row.key.is_on(Path::Gpu) && results.machine.has_software_adapter()
    };
    for (key, rows) in &pieces {
        let on_hardware: Vec<&Row> = rows.iter().copied().filter(|row| !on_software(row)).collect();
        let winners: Vec<String> = winners(&on_hardware).iter().map(describe_winner).collect();
        let fastest = match &winners[..] {
            [] if on_hardware.is_empty() => "no verdict on a software adapter".into(),
            [] => "no two paths were timed at one count".into(),
            winners => winners.join("; "),
        };
        let fits = Path::ALL.map(|path| {
            let rows: Vec<&Row> = rows.iter().copied().filter(|row| row.key.is_on(path)).collect();
            let fit = match searched.get(&(key.clone(), path.name())) {
                Some(found) => Some(format!("{} at p99", count(*found))),
                None => capacity(&rows, budget_ms).map(describe_capacity),
            };
            let note = if rows.iter().any(|row| on_software(row)) { " (software)" } else { "" };
            fit.map(|fit| fit + note).unwrap_or_default()
        });
        table
            .push([labels.after(&key.workload, key), items(rows[0]).into(), fastest].into_iter().chain(fits));
    }
    table
}

fn describe_winner(Winner { paths, counts: [least, most] }: &Winner<'_>) -> String {
    let who = paths.join(" and ") + if paths.len() > 1 { " tie" } else { "" };
    if least == most {
        format!("{who} at {}", count(*least))
    } else {
        format!("{who} from {} to {}", count(*least), count(*most))
    }
}

fn describe_capacity(capacity: Capacity) -> String {
    match capacity {
        Capacity::Between(fit) => format!("about {}", rounded_count(fit)),
        Capacity::Beyond(fit) => format!("perhaps {}", rounded_count(fit)),
        Capacity::Over(timed) => format!("far over {}", count(timed)),
        Capacity::Under(timed) => format!("under {}", count(timed)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(results: &Results) -> Vec<String> {
        answers(results, 5.0).columns().iter().map(|column| column.cells[1].to_owned()).collect()
    }

    #[test]
    fn the_winners_and_capacities_are_named_and_software_wins_nothing() {
        let mut results = crate::results::example_sweep();
        let winners = "simd from 100 to 1,100; gpu at 10,000";
        assert_eq!(
            cells(&results),
            ["pose", "agents", winners, "about 1,300", "about 5,000", "perhaps 25,000"]
        );

        results.machine.adapter.as_mut().unwrap().software = true;
        let key = Key { count: 4321, ..results.results[1].key.clone() };
        results.budgets.push(Budget { key, budget_ms: 5.0, limited_by: "time".into() });
        assert_eq!(
            cells(&results)[2..],
            ["simd from 100 to 10,000", "about 1,300", "4,321 at p99", "perhaps 25,000 (software)"]
        );
    }
}
