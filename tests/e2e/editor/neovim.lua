-- Waits for the open plan's diagnostics, prints their rules, applies the first one's fix and saves.

local PATIENCE = 60000

---@param condition fun(): boolean
---@param what string
local function await(condition, what)
  if not vim.wait(PATIENCE, condition) then
    io.stderr:write("Neovim never saw " .. what .. "\n")
    vim.cmd("cquit")
  end
end

await(function()
  return #vim.diagnostic.get(0) > 0
end, "a diagnostic")
local found = vim.diagnostic.get(0)[1]
local text = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
io.stdout:write(found.code .. ": " .. table.concat(text) .. "\n")

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred == true
  end,
})
await(function()
  return #vim.diagnostic.get(0) == 0
end, "the diagnostic go")
vim.cmd("write | quit")
