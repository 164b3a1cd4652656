package io.jfabric.fabtests.doctor;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.DeviceId;
import io.jfabric.Domain;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.fabtests.doctor.Finding.Status;
import io.jfabric.hmem.Hmem;
import io.jfabric.hmem.InterfaceStatus;
import io.jfabric.os.Linux;
import io.jfabric.runtime.Job;
import io.jfabric.spi.Setting;
import io.jfabric.verbs.port.Survey;
import io.jfabric.verbs.port.VerbsPort;
import java.io.IOException;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs the checks in order, and passes on each finding as soon as it is known. */
public final class Doctor {
    /** Each path is tried even if {@code FI_PROVIDER} leaves it out. */
    private static final Hints ANY = Hints.rdm().set("FI_PROVIDER", "^");

    private static final Hints TCP = ANY.provider("tcp");
    private static final Hints CARDS = ANY.onCard();

    private final Consumer<Finding> report;
    private final Warnings warnings;

    private Doctor(Consumer<Finding> report, Warnings warnings) {
        this.report = report;
        this.warnings = warnings;
    }

    /** Examines this host. */
    public static void examine(Consumer<Finding> report) {
        report.accept(HostChecks.java());
        if (Linux.obstacle().isEmpty()) {
            try (Warnings warnings = new Warnings()) {
                new Doctor(report, warnings).examine();
            }
        }
    }

    private void examine() {
        report.accept(HostChecks.descriptors());
        if (!checkSettings()) {
            return;
        }
        report.accept(KernelCopy.check());
        report.accept(HostChecks.cores());
        report.accept(HostChecks.hugePages());
        report.accept(address());
        checkPorts();
        List<Info> cards = findCards();
        report.accept(HostChecks.lockedMemory(!cards.isEmpty()));
        List<DeviceId> gpus = findGpus();
        report.accept(HostChecks.launchers());
        report.accept(Trial.of("shm", ANY.provider("shm"), null));
        report.accept(Trial.of("tcp", TCP, null));
        cards.forEach(card ->
                report.accept(Trial.of("the card " + card.domainName(), CARDS.domain(card.domainName()), null)));
        gpus.forEach(gpu -> report.accept(
                Trial.of("shm from " + gpu, ANY.provider("shm").need(Capability.MSG, Capability.HMEM), gpu)));
        reportWarnings("transfer", Status.WARNING);
    }

    private boolean reportWarnings(String check, Status status) {
        List<String> messages = warnings.take();
        messages.forEach(message -> report.accept(new Finding(check, status, message, "see docs/troubleshooting.md")));
        return !messages.isEmpty();
    }

    /** Tells whether every setting can be read. If not, the other checks would only repeat that. */
    private boolean checkSettings() {
        List<Setting<?>> settings = Stream.concat(Fabric.settings().stream(), Job.settings().stream())
                .toList();
        boolean readable = true;
        for (Setting<?> setting : settings) {
            try {
                var _ = setting.get(Map.of());
            } catch (FabricException e) {
                report.accept(Finding.of("settings", Status.FAILED, "", e, "correct it, or unset it"));
                readable = false;
            }
        }
        boolean misspelt = reportWarnings("settings", Status.WARNING);
        if (!readable) {
            return false;
        }
        try {
            Info first = Fabric.require(Hints.rdm());
            if (!misspelt) {
                report.accept(Finding.ok(
                        "settings", "a program that names no provider gets the fabric " + first.fabricName()));
            }
        } catch (FabricException e) {
            report.accept(new Finding(
                    "settings",
                    Status.FAILED,
                    String.valueOf(e.getMessage()),
                    "unset FI_PROVIDER, or set it to shm, verbs, efa or tcp"));
        }
        return true;
    }

    private static Finding address() {
        try (Domain domain = Domain.open(Fabric.require(TCP))) {
            Address address = domain.endpoint()
                    .bind(domain.openAddressVector())
                    .bind(domain.openCompletionQueue(1))
                    .enable()
                    .address();
            String name = domain.info().domainName();
            String detail = "a TCP endpoint advertises " + address + ", on the interface " + name;
            return name.equals("lo")
                    ? new Finding(
                            "address", Status.NOTE, detail + ", which other hosts cannot reach", chooseInterface())
                    : Finding.ok("address", detail);
        } catch (FabricException e) {
            return Finding.of("address", Status.WARNING, "", e, chooseInterface());
        }
    }

    private static String chooseInterface() {
        String remedy = "for TCP between hosts, name a network interface in FI_EFA_IFACE";
        try {
            List<String> names = NetworkInterface.networkInterfaces()
                    .filter(each -> each.inetAddresses().anyMatch(address -> !address.isLoopbackAddress()))
                    .map(NetworkInterface::getName)
                    .toList();
            return remedy + " (this host has " + (names.isEmpty() ? "none" : String.join(", ", names)) + ")";
        } catch (SocketException e) {
            return remedy;
        }
    }

    /** Many hosts have a port without a cable, which matters only if there is no other. */
    private void checkPorts() {
        Survey survey = new Survey(Map.of());
        Status ifUnusable = survey.usable().isEmpty() ? Status.WARNING : Status.NOTE;
        for (VerbsPort port : survey.ports()) {
            String detail = port.name() + " is " + port.describe();
            report.accept(port.obstacle()
                    .map(obstacle -> Finding.of("ports", ifUnusable, detail + "; ", obstacle, ""))
                    .orElse(Finding.ok("ports", detail)));
        }
        survey.faults()
                .forEach(fault -> report.accept(Finding.of("ports", ifUnusable, "", fault, "see docs/networks.md")));
        if (survey.usable().isEmpty() && !survey.faults().isEmpty()) {
            var _ = Fabric.getInfo(CARDS.provider("verbs"));
            var _ = warnings.take(); // which only repeat that
        }
    }

    private List<Info> findCards() {
        List<Info> cards = Fabric.getInfo(CARDS);
        cards.forEach(card -> report.accept(Finding.ok("cards", card.domainName() + " opens")));
        if (!cards.isEmpty()) {
            reportWarnings("cards", Status.FAILED);
            return cards;
        }
        try {
            var _ = Fabric.require(CARDS);
        } catch (FabricException e) {
            boolean expected = !warnings.take().isEmpty()
                    || (kernelHasCard()
                            && Fabric.getInfo(CARDS.set("FI_EFA_IFACE", "all")).isEmpty());
            String remedy = expected
                    ? "install rdma-core 44 or later, and give this process /dev/infiniband"
                    : "use tcp between hosts, or see docs/networks.md";
            report.accept(Finding.of("cards", expected ? Status.FAILED : Status.NOTE, "", e, remedy));
        }
        return cards;
    }

    private static boolean kernelHasCard() {
        try (Stream<Path> devices = Files.list(Path.of("/sys/class/infiniband"))) {
            return devices.anyMatch(device -> Files.exists(device.resolve("device/driver/module/drivers/pci:efa")));
        } catch (IOException noSuchClass) {
            return false;
        }
    }

    private List<DeviceId> findGpus() {
        List<DeviceId> gpus = new ArrayList<>();
        for (InterfaceStatus status : Hmem.interfaces()) {
            if (status.obstacle().isPresent()) {
                report.accept(new Finding(
                        "gpus",
                        Status.NOTE,
                        status.toString(),
                        "for such a GPU, install its driver, and let this process see its files in /dev"));
            } else if (status.deviceCount() > 0) {
                report.accept(Finding.ok("gpus", status.toString()));
                gpus.add(new DeviceId(status.name(), 0));
            }
        }
        return gpus;
    }
}
