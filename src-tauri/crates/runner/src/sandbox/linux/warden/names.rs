//! A name server for programs that use no proxy, such as a database's driver. It gives each name a made-up address,
//! so nothing leaves this machine until the person has allowed the connection.

use std::io;
use std::net::{IpAddr, Ipv4Addr, UdpSocket};
use std::sync::{Arc, Mutex, PoisonError};

use simple_dns::rdata::{A, RData};
use simple_dns::{CLASS, Packet, PacketFlag, QTYPE, RCODE, ResourceRecord, TYPE};

/// 198.18.0.0/15 is set aside for tests, so no real host has one of these.
const FIRST_ADDRESS: u32 = Ipv4Addr::new(198, 18, 0, 1).to_bits();
const MAX_NAMES: usize = 10_000;

#[derive(Default)]
pub(in crate::sandbox::linux) struct Names(Mutex<Vec<String>>);

impl Names {
    /// Also gives the text of the `resolv.conf` that points at it.
    pub(in crate::sandbox::linux) fn start() -> io::Result<(Arc<Self>, String)> {
        // A project's commands share one loopback, and each has an address of its own there.
        let address = Ipv4Addr::from_bits(Ipv4Addr::new(127, 128, 0, 0).to_bits() | std::process::id());
        let (socket, names) = (UdpSocket::bind((address, 53))?, Arc::<Self>::default());
        let serving = Arc::clone(&names);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = [0; 1500];
            while let Ok((count, client)) = socket.recv_from(&mut buffer) {
                let _ = buffer
                    .get(..count)
                    .and_then(|query| serving.answer(query))
                    .map(|reply| socket.send_to(&reply, client));
            }
        })?;
        Ok((names, format!("nameserver {address}\n")))
    }

    fn answer(&self, query: &[u8]) -> Option<Vec<u8>> {
        let query = Packet::parse(query).ok()?;
        let mut reply = Packet::new_reply(query.id());
        reply.set_flags(PacketFlag::RECURSION_DESIRED | PacketFlag::RECURSION_AVAILABLE);
        let question = query.questions.into_iter().next()?;
        match self.address_of(&question.qname.to_string().to_lowercase()) {
            Some(address) if question.qtype == QTYPE::TYPE(TYPE::A) => {
                reply.answers.push(ResourceRecord::new(
                    question.qname.clone(),
                    CLASS::IN,
                    60,
                    RData::A(A::from(address)),
                ));
            }
            Some(_) => {}
            None => *reply.rcode_mut() = RCODE::NameError,
        }
        reply.questions.push(question);
        reply.build_bytes_vec().ok()
    }

    fn address_of(&self, name: &str) -> Option<Ipv4Addr> {
        let is_this_machine =
            name.eq_ignore_ascii_case(&rustix::system::uname().nodename().to_string_lossy());
        if is_this_machine || name == "localhost" || name.ends_with(".localhost") {
            return Some(Ipv4Addr::LOCALHOST);
        }
        let mut names = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = names.iter().position(|known| known == name).unwrap_or(names.len());
        if index == names.len() {
            let is_possible = index < MAX_NAMES && !name.ends_with(".invalid") && !name.ends_with(".arpa");
            names.push(is_possible.then(|| name.to_owned())?);
        }
        Some(Ipv4Addr::from_bits(FIRST_ADDRESS + u32::try_from(index).ok()?))
    }

    pub(super) fn name_of(&self, address: IpAddr) -> Option<String> {
        let IpAddr::V4(address) = address else { return None };
        let index = usize::try_from(address.to_bits().checked_sub(FIRST_ADDRESS)?).ok()?;
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(index).cloned()
    }
}
