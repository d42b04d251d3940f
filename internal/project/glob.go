package project

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// splitGlob splits a `models` pattern before its first wildcard segment, or
// before the name of a single file.
func splitGlob(pattern string) (dir, glob string) {
	segments := strings.Split(path.Clean(strings.ReplaceAll(pattern, `\`, "/")), "/")
	fixed := slices.IndexFunc(segments, func(s string) bool { return strings.ContainsAny(s, "*?[") })
	if fixed < 0 {
		fixed = len(segments)
		if _, isQuery := languageOf(segments[fixed-1]); isQuery {
			fixed--
		}
	}
	if glob = strings.Join(segments[fixed:], "/"); glob == "**" {
		glob = ""
	}
	return filepath.Clean(filepath.FromSlash(strings.Join(segments[:fixed], "/"))), glob
}

// globSegments are the parts of a glob between slashes. Nil matches everything.
type globSegments []string

func parseGlob(glob string) (globSegments, error) {
	if glob == "" {
		return nil, nil
	}
	if strings.ContainsAny(glob, "{}") {
		return nil, errors.New("it has braces; use *, **, ? and [...]")
	}
	segments := strings.Split(strings.ReplaceAll(glob, "[!", "[^"), "/")
	for _, segment := range segments {
		if _, err := path.Match(segment, ""); err != nil {
			return nil, err
		}
	}
	return segments, nil
}

// matches tests a file in the folder at dir. Its extension may be in any case.
func (g globSegments) matches(dir []string, name string) bool {
	if g == nil {
		return true
	}
	stem, extension := splitExtension(name)
	dir = slices.Clip(dir)
	return g.matchesPath(append(dir, name)) || g.matchesPath(append(dir, stem+extension))
}

func (g globSegments) matchesPath(segments []string) bool {
	// reached[i]: the glob so far can match exactly the first i segments.
	reached := make([]bool, len(segments)+1)
	reached[0] = true
	for _, pattern := range g {
		if pattern == "**" {
			for i := range segments {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		for i, segment := range slices.Backward(segments) {
			matched, _ := path.Match(pattern, segment)
			reached[i+1] = reached[i] && matched
		}
		reached[0] = false
	}
	return reached[len(segments)]
}

// splitExtension gives the extension in lower case.
func splitExtension(name string) (stem, extension string) {
	extension = filepath.Ext(name)
	return name[:len(name)-len(extension)], strings.ToLower(extension)
}

func languageOf(name string) (language Language, isQuery bool) {
	switch _, extension := splitExtension(name); extension {
	case ".sql":
		return SQL, true
	case ".rocky":
		return DSL, true
	}
	return SQL, false
}
