package lsp

// writingFeatures help with the text of one model.
var writingFeatures = []feature{}
