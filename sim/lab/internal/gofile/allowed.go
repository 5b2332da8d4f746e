package gofile

import (
	"regexp"
	"strings"
)

// These lists say what a sealed program may use. Everything else is refused, including whatever a later Go
// adds to a package that can reach outside the process.

// anyOf matches the whole of any of the patterns, which spaces separate.
func anyOf(patterns string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(strings.Fields(patterns), "|") + `)$`)
}

// harmlessPackages write only to what they are handed, and open no connection of their own.
var harmlessPackages = anyOf(`
	(archive|compress|container|debug|encoding|hash|html|image|index|math|mime|regexp|sync|text|time|unicode)(/.*)?
	bufio bytes cmp context database/sql(/driver)? embed errors expvar flag fmt io io/fs iter log log/slog maps path
	reflect slices sort strconv strings structs unique weak os/signal os/user reentry/sim reentry/tracer
	crypto(/(aes|cipher|des|dsa|ec.*|ed25519|elliptic|fips140|h.*|md5|mlkem|pbkdf2|rand|rc4|rsa|sha.*|subtle|x509.*))?
	go/(ast|build/constraint|constant|doc.*|format|parser|printer|scanner|token|types|version)
	net/(mail|netip|url|http/(cookiejar|httptrace|httputil|pprof))
	runtime(/(debug|metrics|pprof|trace))? testing/(fstest|iotest|quick)`)

// A policy says how to treat each name in a package that can reach outside the process.
type policy struct {
	allowed  *regexp.Regexp    // used as they are
	failing  *regexp.Regexp    // functions that are made to return an error
	standIns map[string]string // by name, what takes its place in a package of hook
}

// standIns reads words such as "Create" and "TempDir=MkdirTemp".
func standIns(pkg, words string) map[string]string {
	found := map[string]string{}
	for word := range strings.FieldsSeq(words) {
		name, other, isRenamed := strings.Cut(word, "=")
		if !isRenamed {
			other = name
		}
		found[name] = pkg + "." + other
	}
	return found
}

var policies = map[string]policy{
	"os": {
		allowed: anyOf(`Args Clearenv DevNull DirEntry Environ Err[A-Z].* Executable Exit Expand(Env)? File(Info|Mode)?
			Get(egid|env|euid|gid|groups|pagesize|pid|ppid|uid|wd) Hostname Interrupt Is[A-Z].* Kill (Link|Path|(New)?Syscall)Error
			LookupEnv Mode[A-Z].* O_[A-Z]+ Path(List)?Separator Pipe ProcessState Readlink SEEK_[A-Z]+ SameFile Setenv Signal
			Std(err|in|out) TempDir Unsetenv User(Cache|Config|Home)Dir`),
		standIns: standIns(sandboxPackage, `Chdir Chmod Chtimes Create CreateTemp DirFS Lstat Mkdir MkdirAll MkdirTemp Open
			OpenFile ReadDir ReadFile Remove RemoveAll Rename Stat Truncate WriteFile`),
	},
	"io/ioutil": {
		allowed:  anyOf(`Discard NopCloser ReadAll`),
		standIns: standIns(sandboxPackage, `ReadDir=ReadDirInfo ReadFile TempDir=MkdirTemp TempFile=CreateTemp WriteFile`),
	},
	"path/filepath": {
		allowed: anyOf(`Abs Base Clean Dir ErrBadPattern EvalSymlinks Ext (From|To)Slash HasPrefix IsAbs IsLocal Join Localize
			Match Rel (List)?Separator Skip(All|Dir) Split(List)? VolumeName WalkFunc`),
		standIns: standIns(sandboxPackage, `Glob Walk WalkDir`),
	},
	"os/exec": {allowed: anyOf(`Err.* ExitError LookPath`), standIns: standIns(sandboxPackage, `Cmd Command CommandContext`)},
	"net": {
		allowed: anyOf(`(IP|TCP|UDP|Unix)?(Addr|Conn|Listener) .*Error Err[A-Z].* (TCP|UDP)AddrFromAddrPort Buffers CIDRMask Flag.*
			HardwareAddr IP(Mask|Net|v[46].*)? Interface.* (Join|Split)HostPort KeepAliveConfig MX NS SRV PacketConn Parse.* Pipe`),
		failing:  anyOf(`Dial(IP|TCP|Timeout|UDP|Unix)? Listen(IP|MulticastUDP|Packet|TCP|UDP|Unix|Unixgram)? Lookup.* Resolve.*Addr`),
		standIns: standIns(webPackage, `Dialer`),
	},
	httpPath: {
		allowed: anyOf(`AllowQuerySemicolons CanonicalHeaderKey Client ConnState Cookie(Jar)? Default.* DetectContentType Dir Err.* FS
			File.* Flusher Get Handle.* Head(er)? Hijacker HTTP2Config .*ContextKey MaxBytes.* Method.* NewFileTransport(FS)?
			NewRequest(WithContext)? (New)?ResponseController (New)?ServeMux NoBody NotFound(Handler)? Parse.* Post(Form)?
			Protocol.* Proxy.* Read(Request|Response) Redirect(Handler)? Request Response(Writer)? RoundTripper SameSite.*
			Serve(Content|File|FileFS|TLS)? SetCookie Stat(e|us).* StripPrefix TimeFormat TimeoutHandler TrailerPrefix`),
		failing:  anyOf(`ListenAndServe(TLS)?`),
		standIns: standIns(webPackage, `Transport`),
	},
	"net/http/httptest": {
		allowed:  anyOf(`DefaultRemoteAddr NewRecorder NewRequest(WithContext)? ResponseRecorder Server`),
		standIns: standIns(webPackage, `NewServer`),
	},
	"crypto/tls": {
		allowed: anyOf(`Certificate.* CipherSuite.* Client.* Config Conn ConnectionState Curve.* .*Error (Load)?X509KeyPair
			NewLRUClientSessionCache NewListener .*ClientCert.* Renegotiat.* Server TLS_.* Version.* X25519.*`),
		failing:  anyOf(`Dial Listen`),
		standIns: standIns(webPackage, `DialWithDialer`),
	},
	"net/smtp":        {allowed: anyOf(`.*Auth (New)?Client ServerInfo`), failing: anyOf(`Dial SendMail`)},
	"net/rpc":         {allowed: anyOf(`Call (New)?(Client|Server).* Err.* Register.* Request Response Serve.*`), failing: anyOf(`Dial.*`)},
	"net/rpc/jsonrpc": {allowed: anyOf(`New(Client|Server).* ServeConn`), failing: anyOf(`Dial`)},
	"net/textproto":   {allowed: anyOf(`.*MIMEHeader.* (New)?(Conn|Reader|Writer) .*Error Trim.*`), failing: anyOf(`Dial`)},
	"log/syslog":      {allowed: anyOf(`LOG_.* Priority Writer`), failing: anyOf(`Dial New NewLogger`)},
	"syscall":         {allowed: anyOf(`(SIG|E|O_)[A-Z0-9]+ Errno Signal Get(pid|ppid|uid) Stat_t SysProcAttr WaitStatus`)},
	"unsafe":          {allowed: anyOf(`Alignof Offsetof Sizeof`)},
}

// outsideMembers are the fields and methods that lead outside from a value of an allowed type.
var outsideMembers = anyOf(`Chmod Chown ListenAndServe(TLS)? Resolver`)

// standInTypes are the stand-ins that are types. The others are functions.
var standInTypes = anyOf(`Cmd Dialer Transport`)
