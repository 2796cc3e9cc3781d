//! An application under steady load on the loopback interface: no request may fail, and memory must stay flat.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::Soak;
use crate::project;

const SECONDS: u64 = 15 * 60;
const CLIENTS: usize = 4;
/// Between the starts of one client's requests.
const PACE: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Application {
    /// For `sh -c`, with `$PORT` and `$BALAS` set. It must `exec` the server, whose memory is the one measured.
    pub command: Option<String>,
    pub paths: Vec<String>,
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Server {
    fn resident_kilobytes(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("the server has ended")?;
        Ok(line.trim_end_matches("kB").trim().parse()?)
    }
}

pub fn run(soak: &Soak, application: &Application) -> Result<String> {
    let command = application.command.as_ref().context("--server is missing")?;
    let paths = if application.paths.is_empty() { &["/".to_owned()][..] } else { &application.paths };
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
    let log = fs::File::create(project::scratch("soak/server")?.join("log"))?;
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).env("PORT", port.to_string()).env("BALAS", &soak.balas);
    let server = Server(shell.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()?);
    let started = Instant::now();
    while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
        ensure!(started.elapsed() < PATIENCE, "the server does not listen");
        server.resident_kilobytes()?;
        thread::sleep(PACE);
    }

    let third = Duration::from_secs(soak.scaled(SECONDS)) / 3;
    let started = Instant::now();
    let (peaks, answers) = thread::scope(|scope| {
        let clients = [(); CLIENTS].map(|()| scope.spawn(|| load(port, paths, started + 3 * third)));
        let peaks = [1, 2, 3].map(|count| peak(&server, started + count * third));
        (peaks, clients.map(|client| client.join().expect("no client panics")))
    });
    let requests: u64 = answers.into_iter().sum::<Result<_>>()?;
    let [first, middle, last] = peaks;
    let (first, middle, last) = (first?, middle?, last?);
    let summary = format!("{requests} requests answered; the thirds peak at {first}, {middle} and {last} kB");
    ensure!(last * 100 <= middle * 105, "memory grows: {summary}");
    Ok(summary)
}

fn peak(server: &Server, until: Instant) -> Result<u64> {
    let mut peak = 0;
    while Instant::now() < until {
        peak = peak.max(server.resident_kilobytes()?);
        thread::sleep(PACE);
    }
    Ok(peak)
}

/// Returns the number of requests made.
fn load(port: u16, paths: &[String], until: Instant) -> Result<u64> {
    let mut count = 0;
    for path in paths.iter().cycle().take_while(|_| Instant::now() < until) {
        let started = Instant::now();
        request(port, path).with_context(|| format!("GET {path}, after {count} requests from this client"))?;
        count += 1;
        thread::sleep(PACE.saturating_sub(started.elapsed()));
    }
    Ok(count)
}

fn request(port: u16, path: &str) -> Result<()> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").as_bytes())?;
    let mut response = Vec::new();
    stream.read_to_end(&mut response)?;
    let response = String::from_utf8_lossy(&response);
    let status = response.lines().next().unwrap_or("no response");
    ensure!(status.split(' ').nth(1) == Some("200"), "{status}");
    Ok(())
}
