//! The three-step reasoning trace, in the form that the authors' scripts look for.

use super::compass::{Direction, Place, Relation};

const HEADINGS: [&str; 4] = ["第一步：提取空間關係", "第二步：計算絕對方向", "第三步：推理朝向", "結論："];

pub fn relations(clauses: &[(Relation, Place)]) -> String {
    let line = |(number, (relation, place)): (usize, &(Relation, Place))| {
        format!("關係{number}：空間關係={}，參考地標={}", relation.word(), place.name)
    };
    (1..).zip(clauses).map(line).collect::<Vec<_>>().join("\n")
}

pub fn mapping(lies: Direction, relation: Relation) -> String {
    format!("空間映射：面朝{}方時，{}={}方", lies.facing_if(relation).han(), relation.word(), lies.han())
}

pub fn conclusion(facings: &[Direction]) -> String {
    let facings: Vec<_> = facings.iter().map(|facing| format!("{}方", facing.han())).collect();
    format!("{}使用者面朝{}", HEADINGS[3], facings.join("或"))
}

pub fn write(speaker: &Place, clauses: &[(Relation, Place)], facings: &[Direction]) -> String {
    let mut lines = vec![HEADINGS[0].to_owned(), relations(clauses), HEADINGS[1].to_owned()];
    for (number, (_, place)) in (1..).zip(clauses) {
        let (Place { name, x, y }, (dx, dy)) = (place, speaker.vector_to(place));
        let (from, lies) = (&speaker.name, speaker.direction_of(place).han());
        lines.push(format!(
            "參考地標{number}={name}，從{from}到{name}方向向量：({x},{y})-({},{})=({dx},{dy})，方向：{lies}方",
            speaker.x, speaker.y
        ));
    }
    lines.push(HEADINGS[2].to_owned());
    for (relation, place) in clauses {
        let lies = speaker.direction_of(place);
        lines.push(format!(
            "{}在{}方且在使用者的{}，{}",
            place.name,
            lies.han(),
            relation.word(),
            mapping(lies, *relation)
        ));
    }
    lines.push(conclusion(facings));
    lines.join("\n")
}
