package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"rockygo/compiler"
	"rockygo/internal/git"
	"rockygo/internal/workspace"
)

// repositoryPath spells a file as a pull request does: from the top of its
// repository, wherever the project and the working directory are.
func repositoryPath(path string) string {
	path = workspace.RealPath(path)
	root := cmp.Or(git.Root(filepath.Dir(path)), os.Getenv("GITHUB_WORKSPACE"), ".")
	if relative, err := filepath.Rel(workspace.RealPath(root), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

func withHelp(d compiler.Diagnostic) string {
	if d.Help == "" {
		return d.Message
	}
	return d.Message + "\nhelp: " + d.Help
}

// The escapes of GitHub's workflow commands. Without them a line break in a
// user's text could start a command of its own.
var (
	annotationData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	annotationKinds    = map[compiler.Severity]string{compiler.Error: "error", compiler.Warning: "warning", compiler.Info: "notice"}
)

// writeAnnotations prints a GitHub Actions workflow command for each diagnostic.
func writeAnnotations(w io.Writer, list []compiler.Diagnostic) {
	for _, d := range list {
		properties := "title=" + string(d.Code)
		if at := spanOf(d.At); at != nil {
			properties += fmt.Sprintf(",file=%s,line=%d,endLine=%d", annotationProperty.Replace(repositoryPath(d.At.File.Path)), at.Line, at.EndLine)
			// GitHub takes columns only within one line.
			if at.Line == at.EndLine {
				properties += fmt.Sprintf(",col=%d,endColumn=%d", at.Col, at.EndCol)
			}
		}
		fmt.Fprintf(w, "::%s %s::%s\n", annotationKinds[d.Severity], properties, annotationData.Replace(withHelp(d)))
	}
}
