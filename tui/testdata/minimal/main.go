// Minimal is the baseline for the time to a first frame.
package main

import tea "charm.land/bubbletea/v2"

type model struct{}

func (model) Init() tea.Cmd                         { return nil }
func (m model) Update(tea.Msg) (tea.Model, tea.Cmd) { return m, nil }
func (model) View() tea.View                        { return tea.View{Content: "first frame", AltScreen: true} }

func main() { _, _ = tea.NewProgram(model{}).Run() }
