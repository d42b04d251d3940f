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
assert(not first_error(trips), "the typo's diagnostic is still there")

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

client:stop()
assert(await("the server to exit", function()
  return status
end) == 0, "the server's exit status is not 0")
io.stdout:write("done\n")
