package project

// QueryStart returns where the query of a .sql file starts: after any front matter,
// which is the whole text if it is never closed.
func QueryStart(source string) uint32 {
	block, found := findFrontMatter(source)
	if found && block.bodyStart == 0 {
		return uint32(len(source))
	}
	return uint32(block.bodyStart)
}
