package settings

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// syntaxFault words a parser error at an offset of the expanded text.
func (b *builder) syntaxFault(offset int, message string) *Fault {
	src := b.expanded.Text
	for offset > 0 && offset < len(src) && !utf8.RuneStart(src[offset]) {
		offset--
	}
	found, size := utf8.DecodeRuneInString(src[offset:])
	at := b.span(unstable.Range{Offset: uint32(offset), Length: uint32(size)})

	// The parser's message quotes the text, which here may be a credential.
	for _, v := range b.doc.Variables {
		if v.At.Contains(at.Start) {
			if v.Unset {
				return b.doc.UnsetFault(v)
			}
			return b.fault(v.At, "the value of ${"+v.Name+"} is not valid TOML here",
				`values are inserted as they are: put 'single quotes' around one that holds " or \`)
		}
	}
	lineStart := strings.LastIndexByte(src[:offset], '\n') + 1
	before := strings.TrimSpace(src[lineStart:offset])
	var help string
	switch {
	case strings.Contains(message, "nested more than"):
		return b.tooDeep(at)
	case strings.ContainsRune("“”‘’", found):
		message, help = fmt.Sprintf("%c is a typographic quote", found), `use straight quotes: "`
	case size > 1 && !unicode.IsPrint(found):
		message, help = fmt.Sprintf("invisible character %U", found), "delete it, or replace it with an ordinary space"
	case size > 1:
		message = fmt.Sprintf("unexpected character %c", found) // the parser names its first byte only
	case strings.Contains(message, "escape"):
		help = `write a backslash as \\, or put the string in 'single quotes'`
	case strings.Contains(message, "strings cannot have new lines"), strings.HasPrefix(message, "unterminated"):
		message = "the string has no closing quote"
	case strings.HasSuffix(before, "=") && unicode.IsLetter(found):
		message, help = "expected a value", "put a string in quotes; true and false are lower case"
	case strings.HasSuffix(before, "=") && (size == 0 || found == '\n' || found == '\r'):
		message = "expected a value after ="
	}
	return b.fault(at, "invalid TOML: "+message, help)
}
