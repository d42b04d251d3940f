package lsp

import (
	"os"
	"path/filepath"
	"slices"

	"go.lsp.dev/uri"

	"rockygo/internal/project"
	"rockygo/internal/workspace"
)

const modelsName = "models"

// pathOf returns the path that a URI names, or "" if it is not a file's.
func pathOf(u uri.URI) string {
	if !u.IsFile() {
		return ""
	}
	return filepath.Clean(u.FsPath())
}

// realPlace is workspace.RealPath for a directory entry, which may itself be a link.
func realPlace(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	return filepath.Join(workspace.RealPath(dir), filepath.Base(path))
}

// ancestors lists dir and the directories above it, nearest first.
func ancestors(dir string) []string {
	dirs := []string{dir}
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		dirs = append(dirs, parent)
	}
	return dirs
}

// configuredRoot returns the nearest directory at or above dir with a
// rocky.toml, or "".
func configuredRoot(dir string) string {
	for _, dir := range ancestors(dir) {
		if info, err := os.Stat(filepath.Join(dir, project.ConfigName)); err == nil && !info.IsDir() {
			return dir
		}
	}
	return ""
}

// folderRoot returns the project that a workspace folder is or lies in, or "".
func folderRoot(folder string) string {
	if root := configuredRoot(folder); root != "" {
		return root
	}
	if isDir(filepath.Join(folder, modelsName)) {
		return folder
	}
	return ""
}

// documentRoot returns the project of a file, or "". With no rocky.toml above
// the file, that is the parent of a models directory: the nearest, unless a
// farther one belongs to a project that is known already.
func documentRoot(path string, known []*view) string {
	if filepath.Base(path) == project.ConfigName {
		return filepath.Dir(path)
	}
	if root := configuredRoot(filepath.Dir(path)); root != "" {
		return root
	}
	for _, v := range known {
		if workspace.Contains(filepath.Join(v.root, modelsName), path) {
			return v.root
		}
	}
	dirs := ancestors(filepath.Dir(path))
	if i := slices.IndexFunc(dirs, func(dir string) bool { return filepath.Base(dir) == modelsName }); i >= 0 {
		return filepath.Dir(dirs[i])
	}
	return ""
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
