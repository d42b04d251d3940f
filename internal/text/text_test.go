package text

import (
	"errors"
	"slices"
	"testing"
)

func TestPositionsRoundTrip(t *testing.T) {
	file := &File{Text: "a\r\nb🦆é x\rlast\n"}
	const x = 11
	for unit, column := range map[Unit]int{Characters: 4, UTF16: 5, Bytes: 8} {
		want := Position{1, column}
		if got := file.Position(x, unit); got != want {
			t.Errorf("unit %d: Position = %v, want %v", unit, got, want)
		}
		if got := file.Offset(want, unit); got != x {
			t.Errorf("unit %d: Offset = %d, want %d", unit, got, x)
		}
	}
	for n, want := range []string{"a", "b🦆é x", "last", "", ""} {
		if got := file.Line(n).In(file.Text); got != want {
			t.Errorf("line %d = %q, want %q", n, got, want)
		}
	}
	if got := file.Offset(Position{0, 99}, UTF16); got != 1 {
		t.Errorf("a column past the line gives offset %d, want 1", got)
	}
}

func TestDecodeReadsWhatEditorsSave(t *testing.T) {
	for _, raw := range []string{"sé", "\uFEFFsé", "\xFF\xFEs\x00\xE9\x00", "\xFE\xFF\x00s\x00\xE9", "s\x00\xE9\x00"} {
		if file, err := Decode("m.sql", []byte(raw)); err != nil || file.Text != "sé" {
			t.Errorf("Decode(%q) = %q, %v", raw, file.Text, err)
		}
	}
}

func TestDecodeNamesThePlaceOfABadByte(t *testing.T) {
	_, err := Decode("m.sql", []byte("select\n'caf\xE9'"))
	var bad *EncodingError
	if !errors.As(err, &bad) || bad.At.String() != "m.sql:2:5" {
		t.Fatalf("got %v, want an error at m.sql:2:5", err)
	}
}

func TestNearest(t *testing.T) {
	names := []string{"amount", "amounts", "id", "Order_Date"}
	for word, want := range map[string]string{
		"amuont": "amount", "AMOUNT": "amount", "idd": "id", "order_dt": "Order_Date", "total": "", "x": "",
	} {
		if got := Nearest(word, slices.Values(names)); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestRewriteMapsSpansBack(t *testing.T) {
	const src = "a @x b @yy c"
	rewrite := Apply(src, []Edit{{Span{2, 4}, "long"}, {Span{7, 10}, ""}})
	if rewrite.Text != "a long b  c" {
		t.Fatalf("Text = %q", rewrite.Text)
	}
	for span, want := range map[Span]string{{0, 1}: "a", {3, 5}: "@x", {7, 8}: "b", {10, 11}: "c", {0, 8}: "a @x b"} {
		if got := rewrite.Original(span).In(src); got != want {
			t.Errorf("Original(%v) = %q, want %q", span, got, want)
		}
	}
}
