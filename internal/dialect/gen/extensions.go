package main

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"strings"
)

// cellWidth is the size of a name in the engine's table of what each extension defines.
const cellWidth = 48

// extensionFunctions names the functions of the extensions that are not built
// in. No query lists them, but the engine has them in a table, to say which
// extension a call needs. So the names are read from this program's own image,
// and the engine is asked about each.
func extensionFunctions(db *sql.DB) (rows []string, err error) {
	extensions, err := column(db, "SELECT extension_name FROM duckdb_extensions() WHERE NOT loaded")
	if err != nil {
		return nil, err
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	image, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for _, extension := range extensions {
		for name := range namesBefore(image, extension) {
			for _, clause := range []string{"SELECT ", "FROM "} {
				if strings.Contains(refusal(db, "DESCRIBE "+clause+quoted(name)+"()"), "exists in the "+extension) {
					rows = append(rows, row("elsewhere", strings.ToLower(name)))
				}
			}
		}
	}
	if rows == nil {
		return nil, errors.New("the engine's table of extension functions was not found")
	}
	return rows, nil
}

// namesBefore returns the cells that come just before a cell with an extension's name.
func namesBefore(image []byte, extension string) map[string]bool {
	names := map[string]bool{}
	cell := append([]byte(extension), make([]byte, cellWidth-len(extension))...)
	for {
		at := bytes.Index(image[cellWidth:], cell)
		if at < 0 {
			return names
		}
		name, _, _ := bytes.Cut(image[at:at+cellWidth], []byte{0})
		if len(name) > 0 && !bytes.ContainsFunc(name, func(r rune) bool { return r <= '"' || r > '~' }) {
			names[string(name)] = true
		}
		image = image[at+cellWidth:]
	}
}
