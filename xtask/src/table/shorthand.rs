//! Expands the shorthands that let one line stand for many rows.

use anyhow::{Context, Result, ensure};

/// Variables that take their values together.
#[derive(Clone)]
struct Set {
    variables: Vec<String>,
    members: Vec<Vec<String>>,
}

#[derive(Clone, Default)]
pub struct Shorthands(Vec<Set>);

impl Shorthands {
    /// Reads what follows `each`.
    pub fn define(&mut self, text: &str) -> Result<()> {
        let words = |text: &str| -> Vec<String> {
            text.split_whitespace().map(|word| if word == "-" { "" } else { word }.to_owned()).collect()
        };
        let (variables, members) = text.split_once('=').context("a set needs `=`")?;
        let set = Set { variables: words(variables), members: members.split('|').map(words).collect() };
        for member in &set.members {
            ensure!(member.len() == set.variables.len(), "`{}` needs a value for each variable", member.join(" "));
        }
        self.0.retain(|earlier| !earlier.variables.iter().any(|variable| set.variables.contains(variable)));
        self.0.push(set);
        Ok(())
    }

    pub fn expand(&self, line: &str) -> Result<Vec<String>> {
        let mut rows = vec![line.to_owned()];
        for set in &self.0 {
            if set.variables.iter().any(|variable| line.contains(variable)) {
                rows = rows.iter().flat_map(|row| set.substitute(row)).collect();
            }
        }
        Ok(rows.iter().map(|row| alternatives(row)).collect::<Result<Vec<_>>>()?.concat())
    }
}

impl Set {
    fn substitute(&self, row: &str) -> impl Iterator<Item = String> {
        self.members.iter().map(move |member| {
            self.variables
                .iter()
                .zip(member)
                .fold(row.to_owned(), |row, (variable, value)| row.replace(variable, value))
        })
    }
}

/// Expands the groups written `<a|b>`, which advance together.
fn alternatives(row: &str) -> Result<Vec<String>> {
    let mut pieces = row.split('<');
    let mut rows = vec![pieces.next().unwrap_or_default().to_owned()];
    for piece in pieces {
        let (group, rest) = piece.split_once('>').context("`<` is not closed")?;
        let choices: Vec<&str> = group.split('|').map(|choice| if choice == "-" { "" } else { choice }).collect();
        ensure!(choices.len() > 1, "no set has the variable `<{group}>`");
        if rows.len() == 1 {
            rows = vec![rows[0].clone(); choices.len()];
        }
        ensure!(rows.len() == choices.len(), "`<{group}>` differs in length from the group before it");
        for (row, choice) in rows.iter_mut().zip(choices) {
            row.extend([choice, rest]);
        }
    }
    Ok(rows)
}
