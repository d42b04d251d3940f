package syntax

import (
	"strconv"
	"strings"
)

// postgresTypes gives the name in pg_type of each type that the grammar spells
// with keywords. Longer spellings come before their prefixes.
var postgresTypes = func() (list []longType) {
	for pair := range strings.SplitSeq(`double precision=float8,national character varying=varchar,national char varying=varchar,
		national character=bpchar,national char=bpchar,character varying=varchar,char varying=varchar,nchar varying=varchar,
		character=bpchar,char=bpchar,nchar=bpchar,varchar=varchar,bit varying=varbit,bit=bit,int=int4,integer=int4,smallint=int2,
		bigint=int8,real=float4,float=float8,decimal=numeric,dec=numeric,numeric=numeric,boolean=bool,
		time=time,timestamp=timestamp,interval=interval,json=json`, ",") {
		words, name, _ := strings.Cut(pair, "=")
		list = append(list, longType{strings.Fields(words), name})
	}
	return list
}()

// postgresType parses a type, other than an array.
func (p *parser) postgresType() *TypeName {
	keyword := p.longTypeName()
	if keyword == nil {
		return p.namedType()
	}
	t := &TypeName{Name: keyword.name}
	switch p.accept(keyword.words...); t.Name {
	case "numeric", "bit", "varbit":
		p.typeModifiers(t)
	case "varchar", "bpchar":
		p.precision(t)
	case "time", "timestamp":
		if p.precision(t); p.accept("with", "time", "zone") {
			t.Name += "tz"
		} else {
			p.accept("without", "time", "zone")
		}
	case "interval":
		if p.precision(t); t.Args == nil {
			p.intervalFields(t)
		}
	}
	if keyword.words[0] == "float" {
		p.floatPrecision(t)
	}
	// A literal of these types has any length; elsewhere none means 1.
	if (t.Name == "bpchar" || t.Name == "bit") && t.Args == nil && p.tok.kind != tokenString {
		t.Args = []string{"1"}
	}
	return t
}

func (p *parser) namedType() *TypeName {
	t := &TypeName{}
	if !p.tok.isFunctionName() {
		p.expected("a type")
		return t
	}
	parts := p.dotted()
	if t.Name = parts[len(parts)-1].Name; len(parts) > 1 && parts[len(parts)-2].Name != "pg_catalog" {
		t.Name = parts[len(parts)-2].Name + "." + t.Name
	}
	p.typeModifiers(t)
	return t
}

func (p *parser) typeModifiers(t *TypeName) {
	if p.at("(") {
		p.enclosed("(", func() { p.list(func() { t.Args = append(t.Args, p.expr().Pos().In(p.src)) }) })
	}
}

func (p *parser) precision(t *TypeName) {
	if p.at("(") {
		p.enclosed("(", func() { t.Args = []string{p.wholeNumber().Pos().In(p.src)} })
	}
}

func (p *parser) floatPrecision(t *TypeName) {
	start := p.tok.Start
	if p.precision(t); t.Args == nil {
		return
	}
	bits, _ := strconv.Atoi(t.Args[0])
	switch t.Args = nil; {
	case bits < 1 || bits > 53:
		p.fail(p.since(start).Span, "a float has from 1 to 53 bits", "write `real` or `double precision`")
	case bits <= 24:
		t.Name = "float4"
	}
}

var intervalFields = [][]string{
	{"year", "to", "month"}, {"day", "to", "hour"}, {"day", "to", "minute"}, {"day", "to", "second"},
	{"hour", "to", "minute"}, {"hour", "to", "second"}, {"minute", "to", "second"},
	{"year"}, {"month"}, {"day"}, {"hour"}, {"minute"}, {"second"},
}

func (p *parser) intervalFields(t *TypeName) {
	for _, words := range intervalFields {
		if p.accept(words...) {
			if t.Unit = strings.Join(words, " "); strings.HasSuffix(t.Unit, "second") {
				p.precision(t)
			}
			return
		}
	}
}
