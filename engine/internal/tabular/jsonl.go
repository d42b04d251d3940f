package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// eachObject visits each line's object. A key becomes a column where it is first seen.
func (f *File) eachObject(in *lines, visit func(*record) error) error {
	var r record
	var source bytes.Buffer
	decoder := jsontext.NewDecoder(&source)
	for {
		line, err := in.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		source.Reset()
		source.WriteString(line)
		decoder.Reset(&source)
		r.line, r.cells = in.number, r.cells[:0]
		if err := f.readObject(decoder, &r, len(line)); err != nil {
			return f.fault(r.line, "%s is not one JSON object, as each line of a JSON Lines file must be: %s",
				shown(line), strings.TrimPrefix(err.Error(), "jsontext: "))
		}
		if err := visit(&r); err != nil {
			return err
		}
	}
}

func (f *File) readObject(decoder *jsontext.Decoder, r *record, length int) error {
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '{' {
		return errors.New("it does not start with {")
	}
	for {
		key, err := decoder.ReadToken()
		switch {
		case err != nil:
			return err
		case key.Kind() == '}' && decoder.InputOffset() < int64(length):
			return errors.New("text follows the closing }")
		case key.Kind() == '}':
			return nil
		}
		i, err := f.columnOfKey(key.String())
		if err != nil {
			return err
		}
		for len(r.cells) <= i {
			r.cells = append(r.cells, cell{})
		}
		if r.cells[i], err = readJSONValue(decoder); err != nil {
			return err
		}
	}
}

func (f *File) columnOfKey(key string) (int, error) {
	if i, known := f.keys[key]; known {
		return i, nil
	}
	if key == "" || strings.ContainsRune(key, 0) || len(f.Columns) == maxColumns {
		return 0, fmt.Errorf("the key %s cannot name column %d", shown(key), len(f.Columns)+1)
	}
	for _, c := range f.Columns {
		if strings.EqualFold(c.Name, key) {
			return 0, fmt.Errorf("the keys %s and %s would name one column", shown(c.Name), shown(key))
		}
	}
	f.keys[key] = len(f.Columns)
	f.Columns = append(f.Columns, &Column{Name: key, index: len(f.Columns)})
	return f.keys[key], nil
}

func readJSONValue(decoder *jsontext.Decoder) (cell, error) {
	if kind := decoder.PeekKind(); kind == '{' || kind == '[' {
		raw, err := decoder.ReadValue()
		return cell{string(raw), jsonNested}, err
	}
	switch token, err := decoder.ReadToken(); {
	case err != nil, token.Kind() == 'n':
		return cell{}, err
	case token.Kind() == '"':
		return cell{token.String(), jsonString}, nil
	default:
		return cell{text: token.String()}, nil
	}
}
