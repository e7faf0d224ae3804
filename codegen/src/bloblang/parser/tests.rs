use super::*;
use crate::bloblang::ast::{Pattern, Piece, StatementKind};
use crate::env::{Part, Template};

fn parse(source: &str) -> (Option<Mapping>, Compilation) {
    let (mut cx, text) = Compilation::for_text("mapping", source);
    (parse_mapping(&text, &mut cx), cx)
}

/// Each diagnostic as the text that it points at, and its message.
fn complaints(cx: &Compilation) -> Vec<String> {
    let shown =
        |found: &Diagnostic| format!("{} <- {}", cx.sources.snippet(found.span.unwrap()), found.message);
    cx.diagnostics.iter().map(shown).collect()
}

fn template(template: &Template) -> String {
    let part = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Variable(variable) => {
            format!("<{}|{}>", variable.name, variable.default.as_deref().unwrap_or(""))
        }
    };
    template.parts.iter().map(part).collect()
}

fn tree(expr: &Expr) -> String {
    let head = match &expr.kind {
        ExprKind::Literal(Literal::String(text)) => format!("'{}'", String::from_utf8_lossy(text)),
        ExprKind::Literal(Literal::Int(int)) => int.to_string(),
        ExprKind::Literal(other) => format!("{other:?}"),
        ExprKind::EnvString(text) => format!("'{}'", template(text)),
        ExprKind::EnvLiteral(text) => template(text),
        ExprKind::Field(target, name) => return format!("{}.{}", tree(target), name.text),
        ExprKind::Parameter(name) => name.clone(),
        ExprKind::Lambda(name, _) => format!("{}->", name.text),
        ExprKind::Binary(operator, ..) => format!("{operator:?}"),
        ExprKind::Call(call) => call.builtin.name.to_owned(),
        other => format!("{other:?}").split(['(', ' ']).next().unwrap().to_owned(),
    };
    match &expr.children().into_iter().map(tree).collect::<Vec<_>>()[..] {
        [] => head,
        children => format!("{head}({})", children.join(" ")),
    }
}

fn value(source: &str) -> Expr {
    let (mapping, cx) = parse(source);
    match mapping.unwrap_or_else(|| panic!("{}", cx.render(false))).statements.remove(0).kind {
        StatementKind::Assign { value, .. } => value,
        StatementKind::If { .. } => panic!("{source} is an if statement"),
    }
}

#[test]
fn expressions_group_as_in_benthos() {
    for (source, expected) in [
        ("a || b && c", "And(Or(This.a This.b) This.c)"),
        ("a + b | c * d < e", "Less(Add(This.a Multiply(Coalesce(This.b This.c) This.d)) This.e)"),
        ("-5.abs()", "Subtract(0 abs(5))"),
        ("!a.\n  # why\n  \"b.c\".0 &&\n b", "And(Not(This.a.b.c.0) This.b)"),
        ("a.map_each(x -> x + y)", "map_each(This.a x->(Add(x This.y)))"),
        ("a.slice(high: 2.9, low: 1,)", "slice(This.a 1 2)"),
        ("a.number(3)", "number(Coalesce(This.a Null) Float(3.0))"),
        ("{a: 1, \"b\": [\n2,\n]}", "Object(This.a 1 'b' Array(2))"),
        ("if a { 1 } else if b { 2 }\nelse { 3 }.abs()", "abs(If(This.a 1 This.b 2 3))"),
        ("match {\"a\": \"=>\"} { _ => 1 }", "Match(Object('a' '=>') 1)"),
        ("match { {\"a\": 1} => 2, \":\" => 3\n}", "Match(Object('a' 1) 2 ':' 3)"),
        ("2 + 7 % 4 * -1", "-1"),
        ("\"a\\t\" + \"\"\"\\t\"\"\"", "'a\t\\t'"),
        ("a > ${MIN:10}", "Greater(This.a <MIN|10>)"),
        ("\"${A:\\t}\\n${{B}}\"", "'<A|\t>\n${B}'"),
    ] {
        assert_eq!(tree(&value(source)), expected, "{source}");
    }
}

#[test]
fn a_case_is_compared_only_if_it_is_a_literal() {
    let cases = "match a { -1 => 0, [\"${A}\"] => 0, ${N} + 1 => 0, $v => 0, true && true => 0 }";
    let ExprKind::Match { cases, .. } = value(cases).kind else { panic!() };
    let compared: Vec<_> = cases.iter().map(|case| matches!(case.0, Pattern::Equals(_))).collect();
    assert_eq!(compared, [true, true, true, false, false]);
}

#[test]
fn mistakes_are_shown_where_they_are() {
    const CODE: &str = "this environment variable would change the code of the mapping";
    for (source, expected) in [
        ("", " <- expected a value, found the end"),
        ("root=1", "= <- expected a space before `=`"),
        ("root = 1e3", "1e3 <- `1e3` is not a literal"),
        ("root = \"a\\/b\"", "\\/ <- this is not a valid escape"),
        ("root = a\n  .trim()", ". <- expected an assignment, found `.`"),
        ("root = [1 2]", "2 <- expected `,` or `]`, found `2`"),
        ("root = {1: 2}", "1 <- a key must be a string, not a number"),
        ("root = 1 < 2 < 3", "1 < 2 < 3 <- `<` can't be applied to a bool and a number"),
        ("root = 1 % 0.5", "1 % 0.5 <- this divides by zero"),
        ("root = a.trimm()", "trimm <- there is no method `trimm`"),
        ("root = a.bloblang(b)", "bloblang <- the method `bloblang` is not supported"),
        ("root = a.index(\"0\")", "\"0\" <- `index` of `index` must be a number, not a string"),
        ("root = a.split()", "split <- `split` needs the argument `delimiter`"),
        ("root = a.slice(1, high: 2)", "1 <- either every argument is named, or none is"),
        ("root = a.slice(3, 3)", "slice <- `low` must be less than `high`"),
        ("root = random_int(max: a)", "a <- `max` of `random_int` must be a literal"),
        ("root = a.all(x -> x.all(x -> x))", "x <- `x` would shadow an outer parameter"),
        ("map m { meta a = 1 }", "meta a = 1 <- a map can't set metadata"),
        ("map m {}\nmap m {}", "m <- the map `m` is defined twice"),
        ("if a { 1 } else { 2 ]", "] <- expected `}`, found `]`"),
        ("if a { b = 1 ]", "] <- expected a line break or `}`, found `]`"),
        ("${F}", &format!("${{F}} <- {CODE}")),
        ("root = this.${F}", &format!("${{F}} <- {CODE}")),
        ("root.\"a${F}\" = 1", &format!("${{F}} <- {CODE}")),
        ("root = ${F:this.a}", &format!("${{F:this.a}} <- {CODE}")),
    ] {
        let (mapping, cx) = parse(source);
        assert_eq!(complaints(&cx), [expected], "{source}");
        assert!(mapping.is_none(), "{source}");
    }
}

#[test]
fn every_statement_is_checked_whatever_is_wrong_before_it() {
    let (_, cx) = parse("a = b.lenght() + nwo()\nc = [\n  1 1,\n]\nd = 1 / 0\n");
    let places: Vec<_> = cx.diagnostics.iter().map(|found| cx.sources.snippet(found.span.unwrap())).collect();
    assert_eq!(places, ["lenght", "nwo", "1", "1 / 0"]);
    assert!(cx.diagnostics[0].help[0].contains("`length`"));
}

#[test]
fn what_loads_and_cannot_work_is_a_warning() {
    let (mapping, cx) = parse("map tidy {}\nroot = this.apply(\"tidi\")");
    assert!(mapping.is_some());
    assert_eq!(complaints(&cx), ["\"tidi\" <- there is no map `tidi`, so this fails whenever it runs"]);
}

#[test]
fn lines_are_counted_from_the_mapping_or_the_map() {
    let mapping = parse("# one\na = 1\nmap m {\n\n  b = 2\n}\nif a { c = 3 }\nelsewhere = 4").0.unwrap();
    assert_eq!(mapping.statements.iter().map(|statement| statement.line).collect::<Vec<_>>(), [2, 7, 8]);
    assert_eq!(mapping.maps[0].statements[0].line, 3);
}

#[test]
fn depth_and_length_are_bounded() {
    let check = || {
        let nest = |open: &str, close: &str, depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
        for (open, close) in [("[", "]"), ("a.or(", ")"), ("match { ", " => 1 }"), ("if ", " { 1 }")] {
            assert!(parse(&nest(open, close, MAX_NESTING - 1)).0.is_some(), "{open}");
            assert!(complaints(&parse(&nest(open, close, 5000)).1)[0].ends_with("nested more than 200 deep"));
        }
        for link in [" + a", ".a", ".abs()"] {
            assert!(parse(&nest("", link, MAX_HEIGHT - 2)).0.is_some(), "{link}");
            assert!(complaints(&parse(&nest("", link, 5000)).1)[0].contains("chains more than"), "{link}");
        }
        assert!(parse(&format!("[{}]", "a.b + c,".repeat(10 * MAX_HEIGHT))).0.is_some());
    };
    std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn(check).unwrap().join().unwrap();
}

#[test]
fn no_prefix_of_a_mapping_causes_a_panic() {
    let source = "map \"é\" { root = match { é => \"\\é${A}\", _ => @\"k\" } }\nif $v { meta = x -> -1.5 } else { a.b = \"\"\"é\"\"\" }";
    for (end, _) in source.char_indices() {
        let (mapping, cx) = parse(&source[..end]);
        assert_eq!(mapping.is_none(), cx.render(false).contains("error"), "{}", &source[..end]);
    }
}

#[test]
fn imports_are_found_beside_their_file_and_cannot_loop() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("lib")).unwrap();
    for (name, text) in [
        ("lib/outer", "import \"inner\"\nmap outer { root = \"${KEPT}\" }\nroot = 1"),
        ("lib/inner", "map inner {}"),
        ("loop", "import \"./loop\""),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let load = |source: &str| {
        let (mut cx, text) = Compilation::for_text(folder.path().join("config").to_str().unwrap(), source);
        (parse_mapping(&text, &mut cx), complaints(&cx))
    };
    let imported = load("import \"lib/outer\"").0.unwrap();
    assert_eq!(imported.maps.iter().map(|map| &*map.name.text).collect::<Vec<_>>(), ["inner", "outer"]);
    assert!(imported.statements.is_empty());
    imported.walk(&mut |expr| assert_eq!(tree(expr), "'${KEPT}'"));
    assert_eq!(load("from \"lib/outer\"").0.unwrap().statements.len(), 1);
    assert_eq!(load("from \"loop\"").1, ["\"./loop\" <- `./loop` ends up importing itself"]);
}

#[test]
fn interpolation_separates_text_queries_and_variables() {
    let pieces = |source| {
        let (mut cx, text) = Compilation::for_text("field", source);
        let Some(parsed) = parse_interpolation(&text, &mut cx) else { return complaints(&cx) };
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => template(text),
            Piece::Query(query) => tree(query),
        };
        parsed.pieces.iter().map(piece).collect()
    };
    assert_eq!(
        pieces("$1 ${DIR:out}/${! {\"}\": a} }${!b}"),
        ["$1 <DIR|out>/", "Object('}' This.a)", "This.b"]
    );
    assert_eq!(pieces("${{! a }} ${{A}}$"), ["${! a } ${A}$"]);
    assert_eq!(pieces("${! a"), [" <- expected `}`, found the end"]);
}
