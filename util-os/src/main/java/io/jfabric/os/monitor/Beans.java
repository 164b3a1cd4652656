package io.jfabric.os.monitor;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/** The subjects that are registered with the platform's MBean server. */
final class Beans {
    private final Map<Subject, ObjectName> names = new HashMap<>();
    private long lastId;

    /** Registers some subjects and no others, if anything in this JVM has made an MBean server. */
    void show(Set<Subject> subjects) {
        if (MBeanServerFactory.findMBeanServer(null).isEmpty()) {
            return;
        }
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        try {
            for (Subject shown : List.copyOf(names.keySet())) {
                if (!subjects.contains(shown)) {
                    unregister(server, shown);
                }
            }
            for (Subject subject : subjects) {
                while (!names.containsKey(subject)) {
                    tryRegister(server, subject);
                }
            }
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
    }

    private void tryRegister(MBeanServer server, Subject subject) throws JMException {
        ObjectName name = new ObjectName("io.jfabric:type=" + subject.type() + ",id=" + ++lastId);
        try {
            server.registerMBean(subject, name);
            names.put(subject, name);
        } catch (InstanceAlreadyExistsException e) {
            // another copy of the library has that id, such as the agent's
        }
    }

    private void unregister(MBeanServer server, Subject subject) throws JMException {
        try {
            server.unregisterMBean(names.remove(subject));
        } catch (InstanceNotFoundException e) {
            // a tool has done it
        }
    }
}
