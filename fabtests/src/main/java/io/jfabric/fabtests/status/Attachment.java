package io.jfabric.fabtests.status;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.jfabric.os.monitor.Monitor;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A JMX connection to a JVM of this host, made as {@code jconsole} makes it. */
public final class Attachment implements Closeable {
    /** A JVM that has had no MBean server registers its beans at its next tick. */
    private static final Duration REGISTRATION = Monitor.TICK.multipliedBy(10);

    private static final Duration PAUSE = Duration.ofMillis(100);

    private final JMXConnector connector;
    private final MBeanServerConnection server;

    private Attachment(JMXConnector connector) throws IOException {
        this.connector = connector;
        server = connector.getMBeanServerConnection();
    }

    /** Attaches, and waits until the JVM's beans are there. The message of an exception says what to do. */
    public static Attachment to(long pid) throws IOException, InterruptedException {
        if (Processes.isStopped(pid)) {
            throw new IOException("it is stopped, by a signal or a debugger; its peers may be waiting for it");
        }
        Attachment attachment = new Attachment(connect(startAgent(pid)));
        attachment.awaitBeans();
        return attachment;
    }

    private static String startAgent(long pid) throws IOException {
        try {
            VirtualMachine jvm = VirtualMachine.attach(Long.toString(pid));
            try {
                return jvm.startLocalManagementAgent();
            } finally {
                jvm.detach();
            }
        } catch (AttachNotSupportedException | IOException e) {
            throw new IOException(
                    "cannot attach (" + e.getMessage() + "); run this as the same user, and give that JVM the module"
                            + " jdk.management.agent and no -XX:+DisableAttachMechanism",
                    e);
        }
    }

    @SuppressWarnings("BanJNDI") // the address is a stub, which the JVM that has been attached to has given
    private static JMXConnector connect(String address) throws IOException {
        try {
            return JMXConnectorFactory.connect(new JMXServiceURL(address));
        } catch (IOException e) {
            throw new IOException("cannot connect to it over loopback; if it is in a container, run this there", e);
        }
    }

    /** The second look is a tick after the first bean, by which time any other copy of the library has had its turn. */
    private void awaitBeans() throws IOException, InterruptedException {
        long end = System.nanoTime() + REGISTRATION.toNanos();
        while (names("*").isEmpty() && System.nanoTime() - end < 0) {
            Thread.sleep(PAUSE);
        }
        Thread.sleep(Monitor.TICK);
    }

    private Set<ObjectName> names(String type) throws IOException {
        try {
            return server.queryNames(new ObjectName("io.jfabric:type=" + type + ",*"), null);
        } catch (MalformedObjectNameException e) {
            throw new IllegalArgumentException(e);
        }
    }

    <T> List<T> beans(String type, Class<T> view) throws IOException {
        return names(type).stream()
                .sorted(Comparator.comparingLong(name -> Long.parseLong(name.getKeyProperty("id"))))
                .map(name -> JMX.newMXBeanProxy(server, name, view))
                .toList();
    }

    @Override
    public void close() throws IOException {
        connector.close();
    }
}
