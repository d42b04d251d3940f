-- Edits the project in the working directory as a user would, with the
-- documented set-up. It fails by raising an error, which makes Neovim exit 1.
dofile(arg[1])

local status
vim.lsp.config("rocky", {
  on_exit = function(code)
    status = code
  end,
})

local function await(what, holds)
  local result
  vim.wait(20000, function()
    result = holds()
    return result
  end, 10)
  return result or error("timed out waiting for " .. what .. "\n" .. vim.inspect(vim.diagnostic.get()))
end

local function first_error(path)
  return vim.diagnostic.get(vim.fn.bufadd(path), { severity = vim.diagnostic.severity.ERROR })[1]
end

-- Waits for an error in a file, and checks the code and the text it underlines.
local function expect_error(path, code, word)
  local found = await(code .. " in " .. path, function()
    local d = first_error(path)
    return d and d.code == code and d
  end)
  local buffer = vim.fn.bufadd(path)
  local line = vim.api.nvim_buf_is_loaded(buffer) and vim.fn.getbufline(buffer, found.lnum + 1)[1]
    or vim.fn.readfile(path)[found.lnum + 1]
  local underlined = line:sub(found.col + 1, found.end_col)
  assert(underlined == word, code .. " underlines '" .. underlined .. "', not '" .. word .. "'")
  return found
end

local trips, takings = "models/trips.sql", "models/takings.sql"
vim.cmd.edit(trips)
local client = await("the server to attach", function()
  return vim.lsp.get_clients({ bufnr = 0 })[1]
end)

vim.cmd([[%s/fare/faer as fare/]])
local typo = expect_error(trips, "E041", "faer")
assert(typo.message:find("did you mean `fare`", 1, true), typo.message)

vim.cmd([[%s/faer as fare/fare as price/]])
expect_error(takings, "E039", "fare")
await("the typo's diagnostic to go", function()
  return not first_error(trips)
end)

vim.fn.search("fare")
vim.lsp.buf.hover()
local window = await("the hover window", function()
  return vim.b.lsp_floating_preview
end)
local hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
assert(hover:find("fare DECIMAL(8,2) NOT NULL", 1, true), hover)

vim.cmd([[%s/ as price//]])
await("the downstream error to go", function()
  return not first_error(takings)
end)

-- An open reader follows an edit that is made elsewhere.
vim.cmd.edit(takings)
vim.cmd.edit(trips)
vim.cmd([[%s/fare/fare as price/]])
expect_error(takings, "E039", "fare")
vim.cmd([[%s/ as price//]])
await("the open reader's error to go", function()
  return not first_error(takings)
end)

local function text_of(path)
  return table.concat(vim.fn.getbufline(vim.fn.bufadd(path), 1, "$"), "\n")
end

vim.cmd.edit(takings)
vim.fn.search("fare")
vim.lsp.buf.definition()
await("the jump to the definition", function()
  return vim.fn.bufnr() == vim.fn.bufadd(trips)
end)
assert(vim.fn.expand("<cword>") == "fare", "the definition is at " .. vim.fn.expand("<cword>"))

vim.lsp.buf.rename("price")
await("the rename", function()
  return text_of(takings) == "select max(price) as best from trips"
end)
assert(text_of(trips):find("as sea, fare as price\n", 1, true), text_of(trips))

-- Neovim turns the server's items into its own, which say what would be inserted.
vim.cmd.edit(takings)
vim.fn.setline(1, "select t.pr from trips t")
vim.fn.cursor(1, #"select t.pr" + 1)
local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
local answer = assert(client:request_sync("textDocument/completion", position, 20000))
local offered = vim.lsp.completion._lsp_to_complete_items(assert(answer.result, vim.inspect(answer.err)), "pr", client.id)
assert(#offered == 1 and offered[1].word == "price", vim.inspect(offered))

client:stop()
assert(await("the server to exit", function()
  return status
end) == 0, "the server's exit status is not 0")
io.stdout:write("done\n")
