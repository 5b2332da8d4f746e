package screen

import (
	"context"
	"errors"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

// The keys that work on every screen, for footers to show.
var (
	HelpKey = Bind("?", "help", "?", "f1")
	BackKey = Bind("esc", "back", "esc")
	QuitKey = Bind("q", "quit", "q")

	themeKey     = Bind("ctrl+t", "choose a theme", "ctrl+t")
	interruptKey = Bind("ctrl+c", "quit, even while typing", "ctrl+c")
)

// A Stack is the program's model: the open screens, of which it shows the top
// one, and the keys that they all share.
type Stack struct {
	screens       []Screen
	look          Look
	width, height int
}

// NewStack returns a stack of screens, the last on top.
func NewStack(look Look, screens ...Screen) *Stack {
	return &Stack{screens: screens, look: look}
}

// Init implements [tea.Model]. It asks the terminal for its background, and does
// not wait for the answer, since some terminals never give one.
func (s *Stack) Init() tea.Cmd {
	var cmds []tea.Cmd
	if !s.look.NoColor {
		cmds = append(cmds, tea.RequestBackgroundColor)
	}
	for _, open := range s.screens {
		cmds = append(cmds, open.Init())
	}
	return tea.Batch(cmds...)
}

// Close closes every screen. Call it once the program has ended.
func (s *Stack) Close() {
	for len(s.screens) > 0 {
		s.pop()
	}
}

// Update implements [tea.Model].
func (s *Stack) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if len(s.screens) == 0 {
		return s, nil
	}
	return s, tea.Batch(s.update(msg), s.observe())
}

func (s *Stack) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return tea.Batch(s.broadcast(InputMsg{}), s.follow(s.press(msg)))
	case tea.MouseClickMsg, tea.MouseWheelMsg:
		return tea.Batch(s.broadcast(InputMsg{}), s.deliver(msg))
	case tea.MouseMsg, tea.PasteMsg:
		return s.deliver(msg)
	case *job:
		if msg.task.current != msg {
			return nil
		}
		msg.task.current = nil
		return s.deliver(msg.result)
	case tea.WindowSizeMsg:
		s.width, s.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		s.look.light = !msg.IsDark()
	case tea.ColorProfileMsg:
		s.look.profile = msg.Profile
	}
	return s.broadcast(msg)
}

// deliver performs an [Action], and gives any other message to the top screen.
func (s *Stack) deliver(msg tea.Msg) tea.Cmd {
	next, performed := Perform(msg)
	if !performed && msg != nil {
		next = s.top().Update(s.canvas(), msg)
	}
	return s.follow(next)
}

func (s *Stack) observe() (cmd tea.Cmd) {
	c := s.canvas()
	for i, open := range s.screens {
		if observer, ok := open.(Observer); ok {
			c.Covered = i < len(s.screens)-1
			cmd = tea.Batch(cmd, observer.Observe(c))
		}
	}
	return cmd
}

func (s *Stack) press(press tea.KeyPressMsg) Next {
	if key.Matches(press, interruptKey) {
		return Do(tea.Quit)
	}
	top := s.top()
	keys := top.Keys(s.canvas(), press)
	if next, performed := Perform(ActionFor(press, keys...)); performed {
		return next
	}
	typist, _ := top.(Typist)
	switch {
	case typist != nil && typist.Typing() && press.Code != tea.KeyF1:
	case slices.ContainsFunc(keys, func(g KeyGroup) bool { return key.Matches(press, g.Bindings...) }):
	case key.Matches(press, QuitKey):
		return s.quit()
	case key.Matches(press, BackKey) && len(s.screens) > 1:
		return Pop(nil)
	case isOverlay(top):
	case key.Matches(press, HelpKey):
		return Push(help(keys))
	case key.Matches(press, TermsKey):
		return Push(terms(top.View(s.canvas())))
	case key.Matches(press, themeKey):
		return Push(s.look.menu())
	}
	return top.Update(s.canvas(), press)
}

// quit ends the program, after asking if the first screen wants that. The keys of a presentation remote say no.
func (s *Stack) quit() Next {
	confirmer, asks := s.screens[0].(QuitConfirmer)
	if !asks {
		return Do(tea.Quit)
	}
	title, message := confirmer.AskToQuit()
	question := Notice(title, message+"\n\nPress y to quit, or n to stay.")
	question.Shortcuts = append(question.Shortcuts,
		On(Bind("y", "quit", "y", "Y", "q"), func() tea.Cmd { return tea.Quit }),
		On(Bind("n", "stay", "n", "N", "space", "pgdown", "pgup"), func() Next { return Pop(nil) }))
	return Push(question)
}

func (s *Stack) broadcast(msg tea.Msg) tea.Cmd {
	var cmds []tea.Cmd
	for _, covered := range s.screens[:len(s.screens)-1] {
		cmds = append(cmds, covered.Update(s.canvas(), msg).cmd)
	}
	return tea.Batch(append(cmds, s.deliver(msg))...)
}

// follow does what the top screen asked for.
func (s *Stack) follow(next Next) tea.Cmd {
	if next.pop && next.push == nil && len(s.screens) == 1 {
		return tea.Batch(next.cmd, tea.Quit)
	}
	if next.pop {
		s.pop()
	}
	if next.push != nil {
		s.screens = append(s.screens, next.push)
		return tea.Batch(next.cmd, next.push.Init())
	}
	if next.answer != nil {
		return tea.Batch(next.cmd, s.deliver(next.answer))
	}
	return next.cmd
}

func (s *Stack) pop() {
	if closer, ok := s.top().(Closer); ok {
		closer.Close()
	}
	s.screens = slices.Delete(s.screens, len(s.screens)-1, len(s.screens))
}

func (s *Stack) top() Screen { return s.screens[len(s.screens)-1] }

func (s *Stack) canvas() Canvas {
	return Canvas{Theme: s.look.palette().WithASCII(s.look.ASCII), Width: s.width, Height: s.height, Motion: s.look.Motion}
}

// View implements [tea.Model]. The frame is exactly as large as the terminal,
// whatever a screen draws.
func (s *Stack) View() tea.View {
	view := tea.View{AltScreen: true, MouseMode: tea.MouseModeCellMotion}
	c := s.canvas()
	if c.Width <= 0 || c.Height <= 0 || len(s.screens) == 0 {
		return view
	}
	view.Content = c.Theme.Finish(strings.Join(draw(c, s.screens), "\n"))
	return view
}

func draw(c Canvas, screens []Screen) []string {
	top, beneath := screens[len(screens)-1], screens[:len(screens)-1]
	lines := strings.Split(top.View(c), "\n")
	if !isOverlay(top) || len(beneath) == 0 {
		return text.Block(lines, c.Width, c.Height)
	}
	box := text.Block(lines, min(text.Widest(lines), c.Width), min(len(lines), c.Height))
	return text.Overlay(Repaint(c.Theme, theme.Border, draw(c, beneath)), box)
}

// A Look decides the theme: the one that the user chose, or else the one that
// suits the terminal.
type Look struct {
	Chosen  theme.Theme // the zero Theme is no choice
	NoColor bool        // NO_COLOR is set
	ASCII   bool
	Motion  bool

	light   bool
	profile colorprofile.Profile
}

func (l *Look) palette() theme.Theme {
	switch {
	case l.NoColor || l.profile == colorprofile.ASCII:
		return theme.None
	case l.Chosen != theme.Theme{}:
		return l.Chosen
	case l.profile == colorprofile.ANSI:
		return theme.Basic
	case l.light:
		return theme.Light
	}
	return theme.Dark
}

func (l *Look) menu() Screen {
	if l.NoColor {
		return Notice("Theme", "NO_COLOR is set, so themes are turned off. Unset it to choose one.")
	}
	item := func(t theme.Theme, suits string) Item {
		return Item{Label: t.Name(), Detail: suits, Current: t == l.palette(), Answer: func() { l.Chosen = t }}
	}
	return NewMenu("Theme", []Item{
		item(theme.Dark, "for a dark terminal"),
		item(theme.Light, "for a light terminal"),
		item(theme.Contrast, "for a projector"),
		item(theme.Basic, "the terminal's own colors"),
		item(theme.None, "no color"),
	})
}

// Run shows the screens that open returns, the last on top, until the user quits
// or ctx ends. By the time it returns the terminal is restored, every screen is
// closed, and all their work has ended.
func Run(ctx context.Context, look Look, open func(*Work) ([]Screen, error)) error {
	// A closed terminal is a way to quit too, and unsaved work is kept on the way out.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	work := NewWork(ctx)
	defer work.Stop()
	screens, err := open(work)
	if err != nil {
		return err
	}
	stack := NewStack(look, screens...)
	defer stack.Close()

	// Quitting, unlike tea.WithContext, lets the renderer finish its last frame.
	program := tea.NewProgram(&backlog{Model: stack})
	defer context.AfterFunc(ctx, program.Quit)()
	if _, err := program.Run(); !errors.Is(err, tea.ErrInterrupted) {
		return err
	}
	return nil
}

// A backlog reads input as fast as it comes, and passes it on as fast as the
// screens take it. bubbletea reads a key only once the last has been drawn, so
// Ctrl+C would otherwise wait its turn behind all of them.
type backlog struct {
	tea.Model
	waiting []tea.Msg
	reading bool      // input is being gathered, until a turnMsg
	view    *tea.View // nil if the screens may have changed
}

type turnMsg struct{}

// Update implements [tea.Model].
func (b *backlog) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg.(type) {
	case tea.KeyPressMsg, tea.MouseMsg, tea.PasteMsg:
		if press, ok := msg.(tea.KeyPressMsg); ok && key.Matches(press, interruptKey) {
			b.catchUp(100 * time.Millisecond) // so that what was typed just before is kept
			return b, tea.Quit
		}
		if b.waiting = append(b.waiting, msg); b.reading {
			return b, nil
		}
	case turnMsg:
	default:
		return b, b.handle(msg)
	}
	if b.reading = len(b.waiting) > 0; !b.reading {
		return b, nil
	}
	return b, tea.Batch(b.catchUp(0), tea.Tick(time.Millisecond, func(time.Time) tea.Msg { return turnMsg{} }))
}

// catchUp passes on the oldest input, and then more until the given time is up.
func (b *backlog) catchUp(most time.Duration) tea.Cmd {
	var cmds []tea.Cmd
	for began := time.Now(); len(b.waiting) > 0 && (len(cmds) == 0 || time.Since(began) < most); b.waiting = b.waiting[1:] {
		cmds = append(cmds, b.handle(b.waiting[0]))
	}
	return tea.Batch(cmds...)
}

func (b *backlog) handle(msg tea.Msg) (cmd tea.Cmd) {
	b.Model, cmd = b.Model.Update(msg)
	b.view = nil
	return cmd
}

// View implements [tea.Model].
func (b *backlog) View() tea.View {
	if b.view == nil {
		b.view = new(b.Model.View())
	}
	return *b.view
}
