package screen

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
)

// A slowModel takes its time over each key.
type slowModel struct {
	keys  string
	views int
}

func (*slowModel) Init() tea.Cmd { return nil }

func (m *slowModel) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	time.Sleep(5 * time.Millisecond) // its slowness is what is tested
	m.keys += msg.(tea.KeyPressMsg).Text
	return m, nil
}

func (m *slowModel) View() tea.View {
	m.views++
	return tea.View{}
}

func TestKeysKeepTheirOrderAndCtrlCPassesThem(t *testing.T) {
	slow := &slowModel{}
	b := &backlog{Model: slow}
	for i := range 1000 {
		b.Update(tea.KeyPressMsg{Text: string(rune('a' + i%26))})
		b.View()
	}
	if b.Update(turnMsg{}); slow.keys != "ab" || slow.views != 1 {
		t.Errorf("it took %q and drew %d times, want one key a turn and no frame between", slow.keys, slow.views)
	}
	_, cmd := b.Update(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl})
	if _, quits := cmd().(tea.QuitMsg); !quits || len(slow.keys) > 100 {
		t.Errorf("after %d keys, quitting is %v", len(slow.keys), quits)
	}
}
